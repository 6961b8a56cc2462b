"""Celery tells workers that there is work; the database says which.

A message names no job, so one that is lost, late or delivered twice does no harm, and the
order of jobs can be decided at the last moment.
"""

import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from celery import Celery
from kombu.transport.sqlalchemy import Channel as SqlChannel
from kombu.transport.sqlalchemy import Transport as SqlTransport
from sqlalchemy import URL

from edgewise.service.logs import log
from edgewise.service.settings import Settings

TASK = "edgewise.run_jobs"
LONGEST_SKIP_SECONDS = 2


class _FileChannel(SqlChannel):
    """Asks SQLite only once its file has changed, since a query costs a hundred looks."""

    _empty_at: tuple[int, float] | None = None

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        now = 0, 0.0
        with suppress(OSError):
            changed = Path(self.session.bind.url.database).stat().st_mtime_ns
            now = changed, time.monotonic() // LONGEST_SKIP_SECONDS
            if now == self._empty_at:
                raise Empty
        try:
            return super()._get(queue)
        except Empty:
            self._empty_at = now
            raise


SqlTransport.Channel = _FileChannel
# As a transport option, this would be passed on to SQLAlchemy.
SqlTransport.polling_interval = 0.05


def make_celery(settings: Settings) -> Celery:
    celery = Celery("edgewise", set_as_current=False, fixups=[])
    celery.conf.update(
        accept_content=["json"],
        task_default_queue="edgewise",
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    if settings.broker_url is None:
        url = URL.create("sqlite", database=str(settings.data_dir / "broker.sqlite"))
        celery.conf.update(broker_url=f"sqla+{url}", worker_prefetch_multiplier=0)
    else:
        # A worker with no free slot then leaves messages to the others.
        celery.conf.update(
            broker_url=settings.broker_url.get_secret_value(),
            broker_transport_options={"max_retries": 0, "socket_connect_timeout": 3},
            task_acks_late=True,
            worker_prefetch_multiplier=1,
        )
    return celery


class Doorbell:
    """Publishes from its own thread, so that no request waits for the broker or fails with it."""

    def __init__(self, celery: Celery) -> None:
        self.celery = celery
        self._rung = threading.Event()
        threading.Thread(target=self._publish, daemon=True, name="doorbell").start()

    def ring(self) -> None:
        self._rung.set()

    def _publish(self) -> None:
        while self._rung.wait():
            self._rung.clear()
            try:
                self.celery.send_task(TASK)
            except Exception as error:
                log.warning("broker_unreachable", error=type(error).__name__)

    def works(self) -> bool:
        try:
            with self.celery.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except Exception:
            return False
        return True
