"""`serve`, `worker`, `backup`, `restore` and `recover`."""

import argparse
import sys
from pathlib import Path


def _parse(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    parser.add_argument("--data-dir", type=Path, metavar="D", help="where studies are kept")
    return parser.parse_args(arguments)


def serve(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    parser.add_argument("--host", default="127.0.0.1", metavar="H", help="the address to bind")
    parser.add_argument("--port", type=int, metavar="P", help="by default, a free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")
    given = _parse(parser, arguments)
    from edgewise.service import launch

    launch.serve(given.host, given.port, given.data_dir, not given.no_browser)


def worker(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    given = _parse(parser, arguments)
    from edgewise.service import launch

    launch.work(given.data_dir)


def backup(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    parser.add_argument("archive", type=Path, metavar="FILE", help="the file to write")
    given = _parse(parser, arguments)
    from edgewise.service.backup import backup

    print(f"Saved and verified {backup(given.archive, given.data_dir)}.")


def restore(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    parser.add_argument("archive", type=Path, metavar="FILE", help="the file that backup wrote")
    given = _parse(parser, arguments)
    from edgewise.service.backup import restore

    print(f"Restored {restore(given.archive, given.data_dir)}.")


def recover(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    parser.add_argument(
        "person", nargs="?", metavar="PERSON", help="without it, list people and their studies"
    )
    given = _parse(parser, arguments)
    from edgewise.service import recovery

    if given.person is None:
        print(recovery.list_people(given.data_dir))
    else:
        print(recovery.make_code(given.person, given.data_dir))
        print("Enter this code on the start page. It works once, for a day.", file=sys.stderr)
