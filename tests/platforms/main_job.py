"""The main job, against whichever Edgewise this Python has installed, on any system.

    python -m tests.platforms.main_job [--all]

`--all` adds every model, whose kernels take minutes to compile.
"""

import codecs
import io
import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import edgewise
from edgewise.exports.formats import FORMATS
from edgewise.models.registry import MODEL_NAMES
from tests.servers import running_server, wait_until

# A question mark cannot be in a name on Windows.
AWKWARD = "Données 50%20; é" + ("" if os.name == "nt" else "?")
MARKERS = ["IFNγ", "TNFα", "pNFκB", "CD3"]
CONDITIONS = ["rest", "stimulated"]
LINKS = {frozenset(MARKERS[:2]), frozenset(MARKERS[1:3])}


def chain():
    cells = np.random.default_rng(0).normal(size=(1200, 4))
    for column in (1, 2):
        cells[:, column] += 0.8 * cells[:, column - 1]
    table = pd.DataFrame(cells, columns=MARKERS).assign(condition=CONDITIONS * 600)
    return table.to_csv(index=False).encode()


def assert_chain_leads(content):
    edges = pd.read_csv(io.BytesIO(content))
    pairs = dict.fromkeys(map(frozenset, zip(edges["source"], edges["target"], strict=True)))
    assert set(list(pairs)[:2]) == LINKS, edges


def export(server, fit, extension):
    response = server.post(f"/api/fits/{fit['id']}/exports/{extension}", json={})
    assert response.is_success, response.text
    return response.content


def status(server, fit):
    return server.ask("GET", f"/api/fits/{fit['id']}")["status"]


def start_long_fit(server, seed):
    rng = np.random.default_rng(0)
    cells = pd.DataFrame(rng.normal(size=(80, 40)) + 3 * rng.normal(size=(80, 1))).add_prefix("CD")
    study = server.upload(("hard.csv", cells.to_csv(index=False).encode()))
    fit = server.submit(study["id"], target_error=0.001, effort=20, seed=seed)
    wait_until(lambda: status(server, fit) == "running")
    return fit


def press_ctrl_c(process):
    """As a terminal does: to the process and all that share its console or group."""
    if os.name != "nt":
        os.killpg(process.pid, signal.SIGINT)
        process.wait(60)
        return
    before = signal.signal(signal.SIGINT, lambda *_: None)
    os.kill(0, signal.CTRL_C_EVENT)
    process.wait(60)
    signal.signal(signal.SIGINT, before)


def check_server(folder, models):
    with running_server(folder) as server:
        script = re.search(r'src="([^"]+\.js)"', server.get("/").text)[1]
        assert "javascript" in server.get(script).headers["content-type"]
        yield "the page"

        study = server.upload(("Zoë's cells.csv", chain()))
        fit = server.fit(study["id"])
        table = export(server, fit, "csv")
        assert_chain_leads(table)
        assert table.startswith(codecs.BOM_UTF8)
        assert (server.data_dir / "broker.sqlite").exists()
        yield "upload and fit"

        for extension in FORMATS:
            assert len(export(server, fit, extension)) > 40
        yield "every export"

        cancelled = start_long_fit(server, seed=1)
        server.ask("POST", f"/api/fits/{cancelled['id']}/cancel")
        wait_until(lambda: status(server, cancelled) == "cancelled")
        yield "cancel"

        interrupted = start_long_fit(server, seed=2)
        children = server.api.popen.children(recursive=True)
        press_ctrl_c(server.api.popen)
        assert not psutil.wait_procs(children, 30)[1]
        assert server.api.popen.returncode == 0
        assert not re.search("Traceback|KeyboardInterrupt", server.api.output())
        server.start()
        assert export(server, fit, "csv") == table
        wait_until(lambda: status(server, interrupted) == "running")
        server.ask("DELETE", f"/api/studies/{interrupted['study_id']}")
        yield "Ctrl-C and restart"

        for model in models:
            if model == "compare":
                export(server, server.fit(study["id"], model=model, between=CONDITIONS), "csv")
            else:
                assert_chain_leads(export(server, server.fit(study["id"], model=model), "csv"))
            yield f"model {model}"

        stored = server.data_dir / "studies" / study["id"]
        assert stored.exists()
        server.ask("DELETE", f"/api/studies/{study['id']}")
        assert not stored.exists()
        yield "delete"


def check_memory_limit(folder):
    """40 MB is more than a launcher takes, and less than Python with NumPy and pandas."""
    with running_server(folder, job_memory_bytes=40 * 10**6) as server:
        refusal = server.post("/api/studies", files={"files": ("cells.csv", chain())})
        assert "memory limit" in refusal.text, refusal.text
    yield "the memory limit"


def check_command_line(folder):
    folder.mkdir()
    (folder / "Zoë's cells.csv").write_bytes(chain())

    def run(command):
        return subprocess.check_output([sys.executable, "-m", "edgewise", command, folder])

    assert "IFNγ" in run("inspect").decode()
    assert_chain_leads(run("fit"))
    yield "redirected output"


def main():
    print(f"{edgewise.__file__}, Python {platform.python_version()}, {platform.platform()}")
    models = MODEL_NAMES if "--all" in sys.argv else []
    with tempfile.TemporaryDirectory(prefix=AWKWARD, ignore_cleanup_errors=True) as name:
        for steps in (
            check_memory_limit(Path(name, "limited")),
            check_server(Path(name, "server"), models),
            check_command_line(Path(name, "files")),
        ):
            for step in steps:
                print(f"passed: {step}", flush=True)


if __name__ == "__main__":
    main()
