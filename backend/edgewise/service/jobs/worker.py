"""A Celery worker on a thread, in the API's process or in one of its own."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edgewise.service.jobs.broker import TASK, Doorbell
from edgewise.service.jobs.children import Children
from edgewise.service.jobs.runner import Runner
from edgewise.service.jobs.tasks import compile_models, warm_up_models
from edgewise.service.logs import log
from edgewise.service.settings import Settings
from edgewise.service.store.database import Database
from edgewise.service.store.tables import new_id

ALIVE_SECONDS = 5


@contextmanager
def running_worker(settings: Settings, database: Database, doorbell: Doorbell) -> Iterator[None]:
    children = Children(settings, warm_up_models, afterwards=compile_models)
    runner = Runner(settings, database, doorbell, children)
    celery = doorbell.celery
    # The pool's threads look tasks up in the default app.
    celery.set_default()

    @celery.task(name=TASK, shared=False)
    def run_jobs() -> None:
        runner.run_jobs()

    worker = celery.WorkController(
        pool="threads",
        concurrency=settings.slots,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
    stopped = threading.Event()
    sign = settings.data_dir / "workers" / f"{socket.gethostname()}-{new_id()}"

    def consume() -> None:
        while not stopped.is_set():
            worker.start()
            stopped.wait(1)

    def show_life() -> None:
        while consumer.is_alive() and not stopped.is_set():
            with suppress(OSError):
                sign.parent.mkdir(exist_ok=True)
                sign.touch()
            stopped.wait(ALIVE_SECONDS)

    consumer = threading.Thread(target=consume, daemon=True, name="celery")
    consumer.start()
    threading.Thread(target=show_life, daemon=True, name="alive").start()
    doorbell.ring()
    log.info("worker_started", slots=settings.slots)
    try:
        yield
    finally:
        stopped.set()
        runner.stop()
        sign.unlink(missing_ok=True)


def live_workers(data_dir: Path) -> int:
    """Forgets those that have shown no life for a while."""
    alive = 0
    for sign in (data_dir / "workers").glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - sign.stat().st_mtime < 6 * ALIVE_SECONDS:
                alive += 1
            else:
                sign.unlink()
    return alive
