"""The `edgewise` command. Only the command that runs is imported."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from edgewise.core.errors import EdgewiseError
from edgewise.version import __version__

COMMANDS = {
    "serve": ("server", "Start the dashboard, as plain `edgewise` does"),
    "fit": ("networks", "Find the network, and print its edges as CSV"),
    "compare": ("networks", "Find what changed between two conditions"),
    "analyse": ("networks", "Fit, then run an analysis that needs further fits"),
    "inspect": ("inspection", "Show what Edgewise understands of the files"),
    "populations": ("inspection", "Find the types of cell, and print a row for each as CSV"),
    "example": ("example", "Write an example's files into a folder"),
    "worker": ("server", "Run fits for a lab server"),
    "backup": ("server", "Save a server's studies, results and links in one file"),
    "restore": ("server", "Fill an empty server from a backup"),
    "recover": ("server", "Give a person their studies back after lost cookies"),
}
INTERRUPTED = 130


def run() -> int:
    """`main` as a whole process."""
    for stream in (sys.stdout, sys.stderr):
        # Redirected on Windows, they would take a code page that has no Greek letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    # numba compiles PyMC's models. Laptops have no C++ compiler, which PyTensor would warn of.
    os.environ.setdefault("PYTENSOR_FLAGS", "cxx=")
    arguments = sys.argv[1:] or ["serve"]
    if arguments[0] not in ("serve", "worker"):
        # Imports make many lasting objects, and sweeping them costs a fifth of a small fit.
        gc.set_threshold(1_000_000)
    status = main(arguments)
    gc.freeze()
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="edgewise",
        description="Which proteins or genes depend directly on which, and how sure that is.",
    )
    parser.add_argument("--version", action="version", version=f"edgewise {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (_, sentence) in COMMANDS.items():
        commands.add_parser(name, help=sentence, add_help=False)
    chosen, rest = parser.parse_known_args(arguments)
    module, sentence = COMMANDS[chosen.command]
    own = argparse.ArgumentParser(
        prog=f"edgewise {chosen.command}", description=f"{sentence}.", allow_abbrev=False
    )
    try:
        getattr(import_module(f"edgewise.cli.{module}"), chosen.command)(own, rest)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; keep Python from complaining as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (EdgewiseError, OSError) as error:
        print(f"edgewise: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("edgewise: out of memory. Use fewer markers or a larger machine.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
