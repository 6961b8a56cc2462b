"""A child process: runs the calls that arrive on its standard input, and exits when that closes."""

import os
import pickle
import queue
import signal
import threading
import time
import traceback
from contextlib import suppress
from typing import BinaryIO

import psutil

from edgewise.core.errors import EdgewiseError, InputError, LimitError
from edgewise.service.errors import DiskFullError, is_disk_full
from edgewise.service.jobs.messages import Outcome, Report

REPORT_SECONDS = 0.1
IDLE_SECONDS = 2


def _storable(text: str) -> str:
    """Messages quote users' files, and PostgreSQL takes only valid text."""
    return text.replace("\0", "").encode(errors="replace").decode()


class Reporter:
    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe = pipe
        self._lock = threading.Lock()
        self._stage = ""
        self._next = 0.0

    def send(self, message: int | Report | Outcome) -> None:
        # Without a parent, `_listen` is about to end the process.
        with self._lock, suppress(BrokenPipeError):
            self._pipe.write(pickle.dumps(message))
            self._pipe.flush()

    def __call__(self, stage: str, fraction: float | None = None) -> None:
        if stage != self._stage or time.monotonic() > self._next:
            self._stage, self._next = stage, time.monotonic() + REPORT_SECONDS
            share = None if fraction is None else min(1.0, max(0.0, float(fraction)))
            self.send(Report(_storable(stage), share))


def _listen(pipe: BinaryIO, requests: queue.SimpleQueue[bytes]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(pipe))
    with suppress(psutil.Error):
        for compiler in psutil.Process().children(recursive=True):
            compiler.kill()
    os._exit(0)


def _explain(error: Exception) -> Outcome:
    if is_disk_full(error):
        error = DiskFullError()
    elif isinstance(error, FileNotFoundError):
        error = InputError("One of the study's files was removed meanwhile. Try again.")
    elif isinstance(error, MemoryError):
        error = LimitError("The server ran out of memory. Use fewer markers or a simpler model.")
    # A subclass may take other arguments than its message, and then cannot be unpickled.
    for kind in (DiskFullError, LimitError, InputError, EdgewiseError):
        if isinstance(error, kind):
            return Outcome(error=kind(_storable(str(error))))
    fault = EdgewiseError(
        f"Edgewise met a fault of its own ({type(error).__name__}). "
        "The server's log has the details."
    )
    return Outcome(error=fault, traceback=traceback.format_exc())


def main() -> None:
    # Service managers send this to every process; the parent decides what it means.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # Whatever a library prints must not reach the parent's pipe.
    reporter = Reporter(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    reporter.send(os.getpid())
    # On Windows a library that loads asks about descriptor 0, and waits for whoever reads it.
    calls = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls, requests), daemon=True).start()
    from edgewise.service.jobs import opened

    while True:
        try:
            call = pickle.loads(requests.get(timeout=IDLE_SECONDS))
        except queue.Empty:
            continue
        finally:
            opened.forget_removed()
        reporter.send(Report("Working"))
        try:
            reporter.send(Outcome(call(reporter)))
        except Exception as error:
            reporter.send(_explain(error))


if __name__ == "__main__":
    main()
