"""Starts and stops the server and the workers."""

import ipaddress
import os
import secrets
import shutil
import signal
import socket
import threading
import time
import webbrowser
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from sqlalchemy.exc import IntegrityError, OperationalError
from threadpoolctl import threadpool_limits

from edgewise.core.errors import InputError
from edgewise.service.errors import is_disk_full
from edgewise.service.jobs.broker import Doorbell, make_celery
from edgewise.service.jobs.sweeper import Sweeper
from edgewise.service.jobs.worker import running_worker
from edgewise.service.logs import configure_logs
from edgewise.service.settings import Settings, load_settings
from edgewise.service.store.database import Database, open_database
from edgewise.service.store.files import written_whole
from edgewise.service.store.folder import DataFolder
from edgewise.service.store.people import LOCAL_PERSON
from edgewise.service.store.tables import PersonRow

FIRST_PORT = 8000
RESERVE_BYTES = 4 * 10**6


def serve(
    host: str = "127.0.0.1",
    port: int | None = None,
    data_dir: Path | None = None,
    open_browser: bool = True,
) -> None:
    """Until Ctrl-C. Without a port, it takes the first free one from 8000."""
    settings = load_settings(data_dir)
    _pin_blas()
    listener = listen(host, port)
    local = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    database, doorbell, lab_key = _open_storage(settings, local)
    configure_logs(settings.log_level or ("info" if lab_key else "warning"))
    stopped = threading.Event()
    # Uvicorn raises the signal again once it has stopped; this lets the clean-up below run.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.callback(stopped.set)
        embedded = settings.embedded_worker
        if settings.broker_url is None if embedded is None else embedded:
            stack.enter_context(running_worker(settings, database, doorbell))
        sweeper = Sweeper(settings, database, doorbell)
        threading.Thread(target=sweeper.run, args=[stopped], daemon=True, name="sweeper").start()
        _answer_requests(listener, settings, database, doorbell, lab_key, open_browser)


def _open_storage(settings: Settings, local: bool) -> tuple[Database, Doorbell, str | None]:
    """On a full disk it starts all the same, so that people can delete studies."""
    reserve = DataFolder(settings.data_dir).reserve
    try:
        settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        reserve.unlink(missing_ok=True)
        reserve.touch()
        database = open_database(settings)
        _add_local_person(database)
        lab_key = _lab_key(settings, local)
        doorbell = Doorbell(make_celery(settings))
        if settings.broker_url is None:
            # SQLite keeps delivered messages for ever, and the database knows of every job.
            doorbell.celery.control.purge()
    except (OSError, OperationalError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.orig
        remedy = "Free some space there" if is_disk_full(error) else "Make it writable"
        raise InputError(
            f"Edgewise cannot write in {settings.data_dir}: {cause}. {remedy}, or choose another "
            "--data-dir."
        ) from None
    room = min(RESERVE_BYTES, shutil.disk_usage(settings.data_dir).free // 2)
    with suppress(OSError):
        reserve.write_bytes(os.urandom(room))
    return database, doorbell, lab_key


def _answer_requests(
    listener: socket.socket,
    settings: Settings,
    database: Database,
    doorbell: Doorbell,
    lab_key: str | None,
    open_browser: bool,
) -> None:
    # Imported once the worker's child is under way, so that the two load side by side.
    import uvicorn

    from edgewise.service.api.app import create_app
    from edgewise.service.api.context import Service

    app = create_app()
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    service = Service(settings, database, doorbell, lab_key, lambda: server.should_exit)
    app.state.service = service
    with closing(service.readers):
        service.readers.keep_spare()
        address = _address(listener)
        print(f"Edgewise is running at {address}", flush=True)
        if lab_key and settings.lab_key is None:
            print(f"The lab's key is in {service.folder.lab_key}", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run([listener])


def work(data_dir: Path | None = None) -> None:
    """Run jobs until Ctrl-C, and then hand back those that are running."""
    settings = load_settings(data_dir)
    _pin_blas()
    if hasattr(os, "nice"):
        # An API on the same machine goes first.
        os.nice(5)
    configure_logs(settings.log_level or "info")
    database = open_database(settings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    doorbell = Doorbell(make_celery(settings))
    with suppress(KeyboardInterrupt), running_worker(settings, database, doorbell):
        while True:
            time.sleep(3600)


def _pin_blas() -> None:
    """Here and in children. Several processes with a BLAS thread a core each all but stall."""
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
    threadpool_limits(1, "blas")


def listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(FIRST_PORT, FIRST_PORT + 100) if port is None else [port]:
        try:
            listener = socket.create_server((host, candidate), family=family, backlog=2048)
        except (OSError, OverflowError) as error:
            cause = error
        else:
            # Connections inherit it. Without it, small answers wait 40 ms for an acknowledgement.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"Cannot listen on {host}: {cause}. Choose another --host or --port.")


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _lab_key(settings: Settings, local: bool) -> str | None:
    """None where only this computer can connect, and nothing says that a proxy is in front."""
    if settings.lab_key:
        return settings.lab_key.get_secret_value()
    if local and settings.public_url is None:
        return None
    path = DataFolder(settings.data_dir).lab_key
    if not path.exists() or not path.read_text().strip():
        with written_whole(path) as file:
            file.write(f"{secrets.token_urlsafe(18)}\n".encode())
    return path.read_text().strip()


def _add_local_person(database: Database) -> None:
    with suppress(IntegrityError), database.begin() as session:
        session.merge(PersonRow(id=LOCAL_PERSON))
