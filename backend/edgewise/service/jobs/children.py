"""Child processes that parse, fit and draw, and stay warm between tasks.

A child can be killed to cancel it, and can crash or run out of memory alone.
"""

import pickle
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

from edgewise.core.errors import EdgewiseError, LimitError
from edgewise.core.progress import Progress, silent
from edgewise.service.jobs.messages import Call, Outcome, Report, Value
from edgewise.service.jobs.queue import STARTING
from edgewise.service.logs import log
from edgewise.service.settings import Settings
from edgewise.service.store.studies import in_words

WATCH_SECONDS = 0.1


class ChildLostError(Exception):
    """The process ended without an answer."""


class Child:
    def __init__(self) -> None:
        self._process = psutil.Popen(
            [sys.executable, "-P", "-m", "edgewise.service.jobs.child_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Out of reach of Ctrl-C, which would look like a crash: on POSIX, then on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._pid = self._process.pid
        self._messages: queue.SimpleQueue[Report | Outcome | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True, name="child").start()

    def _listen(self) -> None:
        with self._process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            # In a virtual environment on Windows, the process that we started is only a launcher.
            self._pid = pickle.load(pipe)
            while True:
                self._messages.put(pickle.load(pipe))
        self._messages.put(None)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, call: Call[Any], settings: Settings, watch: Progress) -> Outcome:
        """`watch` is called all the while, even if the child is mute."""
        with suppress(OSError):
            # Twice, so that the child's listening thread takes bytes and imports nothing.
            pickle.dump(pickle.dumps(call), self._process.stdin)
            self._process.stdin.flush()
        deadline = time.monotonic() + settings.job_seconds
        stage, fraction = STARTING, None
        while True:
            with suppress(queue.Empty):
                message = self._messages.get(timeout=WATCH_SECONDS)
                if message is None:
                    raise ChildLostError
                if isinstance(message, Outcome):
                    return message
                stage, fraction = message
            watch(stage, fraction)
            self._check_limits(settings, deadline)

    def _check_limits(self, settings: Settings, deadline: float) -> None:
        remedy = "Use fewer markers or a simpler model, or ask for the limit to be raised."
        if time.monotonic() > deadline:
            raise LimitError(
                f"This ran past the time limit of {settings.job_seconds:g} seconds. {remedy}"
            )
        if self.memory() > settings.job_memory_bytes:
            limit = in_words(settings.job_memory_bytes)
            raise LimitError(f"This ran past the memory limit of {limit}. {remedy}")

    def memory(self) -> int:
        """In bytes, without mapped files, which the system can take back."""
        with suppress(psutil.Error):
            memory = psutil.Process(self._pid).memory_info()
            return memory.rss - getattr(memory, "shared", 0)
        return 0

    def kill(self) -> None:
        with suppress(psutil.Error):
            for process in [self._process, *self._process.children(recursive=True)]:
                with suppress(psutil.Error):
                    process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()


class Children:
    """Lends the child that was used last, whose caches are warmest."""

    def __init__(
        self,
        settings: Settings,
        warm_up: Call[None],
        afterwards: Call[None] | None = None,
        patience: float = 0,
    ) -> None:
        """`afterwards`: a task to run once after the first warm-up, in a child of its own.

        `patience`: how long to wait for a busy child before starting another.
        """
        self._settings = settings
        self._warm_up = warm_up
        self._afterwards = [afterwards] if afterwards else []
        self._patience = patience
        self._idle: queue.LifoQueue[Child] = queue.LifoQueue()
        self._all: set[Child] = set()
        self._lock = threading.Lock()
        self._warming = threading.Lock()
        self._closed = False

    def call(self, task: Call[Value], watch: Progress = silent) -> Value:
        """If `watch` raises, the child is killed."""
        return self._call(self._borrow(watch), task, watch)

    def keep_spare(self) -> None:
        """Warm a child in the background, unless one is idle."""
        if self._settings.warm_up and self._idle.empty() and self._warming.acquire(blocking=False):
            threading.Thread(target=self._warm_spare, daemon=True, name="warm-up").start()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for child in self._all.copy():
            child.kill()

    def _warm_spare(self) -> None:
        try:
            self._warm(self._warm_up, keep=True)
            later, self._afterwards = self._afterwards, []
        finally:
            self._warming.release()
        for task in later:
            self._warm(task, keep=False)

    def _warm(self, task: Call[None], *, keep: bool) -> None:
        try:
            self._call(self._start(), task, silent, keep=keep)
            log.info("warm", task=task.__name__)
        except (EdgewiseError, ChildLostError) as error:
            log.info("not_warm", task=task.__name__, error=str(error))

    def _borrow(self, watch: Progress) -> Child:
        """A child that is warming up will be ready sooner than a new one."""
        deadline = time.monotonic() + (self._patience if self._all else 0)
        while True:
            hopeful = self._warming.locked() or time.monotonic() < deadline
            try:
                child = self._idle.get(hopeful, WATCH_SECONDS)
            except queue.Empty:
                if not hopeful:
                    return self._start()
                watch(STARTING, None)
            else:
                if child.alive:
                    return child
                self._discard(child)

    def _start(self) -> Child:
        with self._lock:
            if self._closed:
                raise ChildLostError
            self._all.add(child := Child())
        return child

    def _discard(self, child: Child) -> None:
        child.kill()
        self._all.discard(child)

    def _call(self, child: Child, task: Call[Value], watch: Progress, keep: bool = True) -> Value:
        try:
            outcome = child.ask(task, self._settings, watch)
        except BaseException:
            self._discard(child)
            raise
        # What one job leaves in memory must not count against the next.
        if not keep or child.memory() > self._settings.job_memory_bytes / 4:
            self._discard(child)
        else:
            self._idle.put(child)
        if outcome.traceback:
            log.error("task_crashed", exception=outcome.traceback)
        if outcome.error:
            raise outcome.error
        return outcome.value
