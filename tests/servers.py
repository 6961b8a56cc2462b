"""Real Edgewise processes for tests and benchmarks, on loopback.

with running_server(tmp_path) as server:
    study = server.upload(path)
    fit = server.fit(study["id"], model="glasso")
    page.goto(server.url)
"""

import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

# So that a test run that is killed leaves no server behind.
DIE_WITH_US = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []
# Trusts nobody. Loading the usual certificates would cost each client more than its requests.
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def wait_until(condition, seconds=120, pause=0.05):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(pause)
    return value


def environment(settings):
    """Settings by their names in `Settings`, and none from the developer's shell."""
    inherited = {key: value for key, value in os.environ.items() if key[:9] != "EDGEWISE_"}
    return inherited | {f"EDGEWISE_{name.upper()}": str(value) for name, value in settings.items()}


class Process:
    """One `edgewise` command in a process group of its own, with its output in a file."""

    def __init__(self, arguments, log, settings):
        self.log = log
        with log.open("wb") as output:
            self.popen = psutil.Popen(
                [*DIE_WITH_US, sys.executable, "-m", "edgewise", *map(str, arguments)],
                env=environment(settings),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def output(self):
        return self.log.read_text(encoding="utf-8")

    def wait_for(self, pattern):
        def found():
            assert self.popen.poll() is None, self.output()
            return re.search(pattern, self.output())

        return wait_until(found, seconds=300)

    def events(self, name):
        lines = [line for line in self.output().split("\n")[:-1] if line.startswith("{")]
        return [event for event in map(json.loads, lines) if event["event"] == name]

    def kill(self):
        """`kill -9` of this process alone."""
        self.popen.kill()
        self.popen.wait()

    def stop(self):
        if self.popen.poll() is None:
            children = self.popen.children(recursive=True)
            self.kill()
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()


class Client(httpx.Client):
    def __init__(self, url, **arguments):
        super().__init__(base_url=url, timeout=300, trust_env=False, verify=NO_TLS, **arguments)

    def ask(self, method, path, **arguments):
        """The JSON of an answer that must succeed."""
        response = self.request(method, path, **arguments)
        assert response.is_success, f"{response.status_code} {response.text}"
        return response.json() if response.content else None

    def upload(self, *files):
        """A study of paths or (name, bytes) pairs."""
        named = [(one.name, one.read_bytes()) if isinstance(one, Path) else one for one in files]
        return self.ask("POST", "/api/studies", files=[("files", one) for one in named])

    def submit(self, study_id, **options):
        return self.ask("POST", f"/api/studies/{study_id}/fits", json=options)

    def ended(self, path):
        """The fit or analysis at this path, once it has ended."""

        def look():
            job = self.ask("GET", path, params={"wait": 5})
            return job["status"] not in ("queued", "running") and job

        return wait_until(look, seconds=900, pause=0)

    def fit(self, study_id, **options):
        fit = self.ended(f"/api/fits/{self.submit(study_id, **options)['id']}")
        assert fit["status"] == "done", fit
        return fit


class Server(Client):
    """`edgewise serve`, and a client of it."""

    def __init__(self, folder, host="127.0.0.1", **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        # Warming every model would cost more than most tests.
        self.settings = {"data_dir": self.folder / "data", "warm_up": False} | settings
        self.data_dir = Path(self.settings["data_dir"])
        self.host, self.port = host, 0
        self.processes = []
        self.start()
        super().__init__(self.url)

    def launch(self, *arguments, **settings):
        log = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        self.processes.append(Process(arguments, log, self.settings | settings))
        return self.processes[-1]

    def start(self):
        """Again after a kill, on the same port and data."""
        self.api = self.launch("serve", "--no-browser", "--host", self.host, "--port", self.port)
        try:
            self.url, self.port = self.api.wait_for(r"running at (http://\S+:(\d+))\n").groups()
        except BaseException as error:
            error.add_note(self.api.output())
            self.api.stop()
            raise

    def add_worker(self, **settings):
        return self.launch("worker", **settings)

    def stop(self):
        self.close()
        for process in self.processes:
            process.stop()


@contextmanager
def running_server(folder, **settings):
    server = Server(folder, **settings)
    try:
        yield server
    finally:
        server.stop()
