"""The refusals that only a service has, and what to say when the machine runs short."""

import errno

from sqlalchemy.exc import OperationalError

from edgewise.core.errors import EdgewiseError, LimitError

DISK_FULL = "The server's disk is full. Delete studies you no longer need, then try again."


class NotFoundError(EdgewiseError):
    """It does not exist, or is not the caller's: the two look the same."""


class QueueFullError(LimitError):
    """The person has too many unfinished jobs."""


class DiskFullError(LimitError):
    def __init__(self, message: str = DISK_FULL) -> None:
        super().__init__(message)


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OperationalError):
        # SQLite has only an I/O error for a log that it cannot extend.
        return any(words in str(error.orig) for words in ("full", "No space", "disk I/O error"))
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
