"""Tables on standard output; progress and notes on standard error."""

import codecs
import os
import shutil
import sys


def print_csv(content: bytes) -> None:
    """Other programs read it, but on Windows Excel does, which needs the byte-order mark."""
    sys.stdout.buffer.write(content if os.name == "nt" else content.removeprefix(codecs.BOM_UTF8))


def _erase_line() -> str:
    """With spaces, since older Windows consoles print an escape sequence as it is."""
    return f"\r{' ' * (shutil.get_terminal_size().columns - 1)}\r"


def say(text: str) -> None:
    erase = _erase_line() if sys.stderr.isatty() else ""
    print(erase + printable(text), file=sys.stderr)


def printable(text: str) -> str:
    """Names come from files, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


class StageLines:
    """One line that follows the work on a terminal, and a line a stage in a log."""

    def __init__(self) -> None:
        self._last = ""

    def __call__(self, stage: str, fraction: float | None = None) -> None:
        if sys.stderr.isatty():
            share = "" if fraction is None else f" {fraction:.0%}"
            print(f"{_erase_line()}{printable(stage)}{share}", end="", file=sys.stderr, flush=True)
        elif stage != self._last:
            say(stage)
        self._last = stage
