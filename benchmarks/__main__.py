"""Runs the timing benchmarks one after another, each in a process of its own."""

import argparse
import subprocess
import sys

TOPICS = (
    "start_up",
    "interfaces",
    "page",
    "reading",
    "populations",
    "samplers",
    "comparison",
    "changes",
    "many_populations",
    "genes",
    "direction",
    "service",
    "cohort",
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"by default all: {', '.join(TOPICS)}")
    failed = False
    for topic in parser.parse_args().topics or TOPICS:
        print(f"\n## {topic}\n", flush=True)
        failed |= bool(subprocess.run([sys.executable, "-m", f"benchmarks.{topic}"]).returncode)
    return int(failed)


raise SystemExit(main())
