"""Takes jobs from the queue and sees each attempt to its end.

A job's length is not known beforehand, so every job starts as a quick one. Once it outlasts
`quick_seconds` it needs one of the worker's slow places, of which there is one fewer than slots.
With none free it goes back to the queue as slow, so one slot is never held for long.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from sqlalchemy import select
from sqlalchemy.exc import NoResultFound, OperationalError
from sqlalchemy.orm import Session

from edgewise.core.errors import EdgewiseError
from edgewise.service.jobs import queue, tasks
from edgewise.service.jobs.broker import Doorbell
from edgewise.service.jobs.children import ChildLostError, Children
from edgewise.service.jobs.messages import Call
from edgewise.service.logs import log
from edgewise.service.settings import Settings
from edgewise.service.store.database import Database
from edgewise.service.store.files import remove
from edgewise.service.store.folder import DataFolder, StoredNetwork, StoredStudy, board_of
from edgewise.service.store.tables import JobRow, Json

Outcome = TypeVar("Outcome")
RENEW_SECONDS = 0.4
SPARE_AFTER_SECONDS = 3


class _GiveBack(Exception):
    def __init__(self, *, slow: bool) -> None:
        self.slow = slow


class _NotOursAnyMore(Exception):
    pass


class Runner:
    def __init__(
        self, settings: Settings, database: Database, doorbell: Doorbell, children: Children
    ) -> None:
        self._settings = settings
        self._database = database
        self._doorbell = doorbell
        self._folder = DataFolder(settings.data_dir)
        self._children = children
        self._changed = threading.Condition()
        self._running: set[JobRow] = set()
        self._stopping = threading.Event()
        self._helping = threading.Lock()
        self._helped: deque[Path] = deque(maxlen=100)
        self._children.keep_spare()

    def run_jobs(self) -> None:
        """Until none is left that this slot may take, nor a fit to help."""
        self._run_claimed()
        while self._help():
            self._run_claimed()

    def _run_claimed(self) -> None:
        while job := self._claim():
            started = time.monotonic()
            try:
                outcome = self._attempt(job)
                seconds = round(time.monotonic() - started, 3)
                about = {"job": job.id, "kind": job.kind, "attempt": job.attempt}
                log.info("job_ended", outcome=outcome, seconds=seconds, **about)
            finally:
                with self._changed:
                    self._running.discard(job)
                    self._changed.notify_all()

    def stop(self) -> None:
        """Hand running jobs back to the queue, and end the children."""
        self._stopping.set()
        with self._changed:
            self._changed.wait_for(lambda: not self._running, timeout=3)
        self._children.close()

    def _slow_place_free(self) -> bool:
        return sum(job.slow for job in self._running) < max(1, self._settings.slots - 1)

    def _claim(self) -> JobRow | None:
        with self._changed, suppress(OperationalError):
            if self._stopping.is_set():
                return None
            with self._database.begin() as session:
                job = queue.claim(session, slow_too=self._slow_place_free())
                more = job is not None and queue.any_ready(session)
            if job:
                self._running.add(job)
                log.info("job_started", job=job.id, kind=job.kind, attempt=job.attempt)
            if more:
                self._doorbell.ring()
            return job
        return None

    def _attempt(self, job: JobRow) -> str:
        out = self._folder.result(job)
        accepted = False
        try:
            call = self._insist(lambda session: self._call_for(session, job, out))
            name = self._children.call(call, self._watcher(job))
            size = out.stat().st_size
            # If the database never answers, the result may have been accepted, and must stay.
            accepted = True
            accepted = self._insist(lambda s: queue.finish(s, job, size, name or job.name))
            return "done" if accepted else "superseded"
        except (_NotOursAnyMore, NoResultFound, FileNotFoundError):
            return "superseded"
        except _GiveBack as reason:
            slow = reason.slow
            self._insist(lambda session: queue.give_back(session, job, slow=slow))
            self._doorbell.ring()
            return "given_back"
        except ChildLostError:
            self._insist(lambda session: queue.lose(session, job, self._settings.attempts))
            return "lost"
        except EdgewiseError as error:
            message = str(error)
            self._insist(lambda session: queue.fail(session, job, message))
            return "failed"
        finally:
            self._tidy(job, out, accepted)
            if not self._stopping.is_set():
                self._children.keep_spare()

    def _help(self) -> bool:
        """Lend an idle worker's cores to another's long fit. Says whether there was one."""
        if self._running or self._stopping.is_set() or not self._helping.acquire(blocking=False):
            return False
        try:
            with self._database() as session:
                fits = queue.long_fits(session)
                fit = next((f for f in fits if self._folder.result(f) not in self._helped), None)
                if fit is None or self._running or queue.any_ready(session):
                    return False
                out = self._folder.result(fit)
                call = partial(tasks.help_fit, *self._fit_inputs(session, fit), out)
            self._helped.append(out)
            self._help_with(fit, call, board_of(out))
        except _GiveBack:
            self._helped.pop()
        except (_NotOursAnyMore, ChildLostError, EdgewiseError, OperationalError, OSError):
            # The fit does those parts itself, and reports what is wrong with them.
            return False
        finally:
            self._helping.release()
        return True

    def _help_with(self, fit: JobRow, call: Call[None], board: Path) -> None:
        looked, ended = time.monotonic(), 0

        def watch(stage: str, fraction: float | None = None) -> None:
            nonlocal looked, ended
            if self._running or self._stopping.is_set():
                raise _GiveBack(slow=False)
            if time.monotonic() - looked > RENEW_SECONDS:
                looked = time.monotonic()
                with self._database() as session:
                    if queue.any_ready(session):
                        raise _GiveBack(slow=False)
                    if not queue.is_held(session, fit):
                        # The child stops at this sign, and stays warm. A mute one is killed.
                        remove(board)
                        ended += 1
                if ended * RENEW_SECONDS > SPARE_AFTER_SECONDS:
                    raise _NotOursAnyMore

        board.mkdir(0o700, exist_ok=True)
        log.info("help_started", job=fit.id)
        try:
            self._children.call(call, watch)
        finally:
            if not self._stopping.is_set():
                self._children.keep_spare()
            with self._database() as session:
                if not queue.is_held(session, fit):
                    remove(board)

    def _tidy(self, job: JobRow, out: Path, accepted: bool) -> None:
        """Remove what this attempt, or the attempts before an accepted one, left."""
        for path in out.parent.glob(f"{job.id}-*" if accepted else f"{out.name}*"):
            if not (accepted and path == out):
                remove(path)

    def _call_for(self, session: Session, job: JobRow, out: Path) -> Call[str | None]:
        if job.kind == "fit":
            return partial(tasks.fit, *self._fit_inputs(session, job), out)
        analysis = session.get_one(JobRow, job.parent_id) if job.kind == "part" else job
        path = self._folder.results(job.study_id) / analysis.inputs["network"]
        network = StoredNetwork(path, analysis.inputs["reference"])
        subject = tasks.Subject(cast(str, analysis.name), analysis.request, network)
        if job.kind == "part":
            return partial(tasks.run_part, subject, job.inputs["part"], out)
        parts = session.scalars(select(JobRow).filter_by(parent_id=job.id))
        ordered = sorted(parts, key=lambda part: part.request["index"])
        return partial(tasks.combine, subject, list(map(self._folder.result, ordered)), out)

    def _fit_inputs(self, session: Session, job: JobRow) -> tuple[StoredStudy, Json, Path | None]:
        study = self._folder.describe(job.study_id, job.inputs["files"], self._settings.limits)
        alike = select(JobRow).filter_by(
            study_id=job.study_id, preparation=job.preparation, status="done"
        )
        earlier = session.scalar(alike.order_by(JobRow.size).limit(1))
        summaries = self._folder.result(earlier) if earlier else None
        study = study.with_reference(job.inputs["reference"])
        return study, job.request, summaries

    def _watcher(self, job: JobRow) -> Callable[..., None]:
        started = time.monotonic()
        interval = min(RENEW_SECONDS, self._settings.lease_seconds / 8)
        renewed = called = started

        def watch(stage: str, fraction: float | None = None) -> None:
            nonlocal called, renewed, started
            now = time.monotonic()
            if self._stopping.is_set():
                raise _GiveBack(slow=job.slow)
            if stage == queue.STARTING:
                started = now
            if now - started > SPARE_AFTER_SECONDS and len(self._running) < self._settings.slots:
                self._children.keep_spare()
            if not job.slow and now - started > self._settings.quick_seconds:
                with self._changed:
                    if not self._slow_place_free():
                        raise _GiveBack(slow=True)
                    job.slow = True
            if now - renewed > interval:
                renewed = now
                # The work goes on while the database is away.
                with suppress(OperationalError), self._database.begin() as session:
                    if not queue.renew(session, job, stage, fraction):
                        raise _NotOursAnyMore
                # For an idle worker to come and help: at once, and then ever more seldom.
                if job.kind == "fit" and self._settings.broker_url and now > called:
                    called = now + (now - started) / 8
                    self._doorbell.ring()

        return watch

    def _insist(self, change: Callable[[Session], Outcome]) -> Outcome:
        """Repeat a transaction until the database is back."""
        while True:
            try:
                with self._database.begin() as session:
                    return change(session)
            except OperationalError:
                log.warning("database_unreachable")
                if self._stopping.wait(0.5):
                    raise
