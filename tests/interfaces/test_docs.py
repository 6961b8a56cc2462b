"""The manual's commands and examples run as written, and its links lead somewhere."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import edgewise
from edgewise.library.inputs import INPUT_OPTIONS
from tests.chain import chain_cells
from tests.servers import running_server

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))


# These pages start servers or install; their own tests cover them.
WITH_EXAMPLES = [
    page
    for page in PAGES
    if page.name not in ("README.md", "deployment.md", "http.md")
    and (blocks(page, "sh") or blocks(page, "python"))
]


def run(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_commands_and_then_python_examples_run(page, tmp_path):
    run(["sh", "-ec", blocks(page, "sh")], tmp_path)
    run([sys.executable, "-c", blocks(page, "python")], tmp_path)


def test_the_http_page(tmp_path):
    chain_cells().to_csv(tmp_path / "cells.csv", index=False)
    with running_server(tmp_path / "server") as server:
        script = blocks(ROOT / "docs" / "http.md", "python")
        script = script.replace("http://127.0.0.1:8000", server.url) + "print(len(edges), url)"
        assert run([sys.executable, "-c", script], tmp_path).startswith(f"6 {server.url}/shared#")


def test_the_python_page_gives_every_call_its_own_parameters():
    page = (ROOT / "docs" / "python.md").read_text()
    stated = dict(re.findall(r"^\*\*`(\w+)\(([^)]*)\)`", page, re.M))
    assert stated.keys() == {
        n for n in edgewise.__all__ if inspect.isfunction(getattr(edgewise, n))
    }
    for name, listed in stated.items():
        real = inspect.signature(getattr(edgewise, name)).parameters
        own = [each for each in real if "..." not in listed or each not in INPUT_OPTIONS]
        assert re.findall(r"\w+", re.sub(r"=[^,]*", "", listed)) == own, name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, target
