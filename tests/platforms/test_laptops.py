"""What goes wrong on Windows and Macs, as far as Linux can show it. `wine.sh` shows the rest."""

import codecs
import mimetypes
import os
import sqlite3
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from packaging.specifiers import SpecifierSet

from edgewise import cli
from edgewise.core.errors import InputError
from edgewise.exports.spreadsheets import as_csv
from edgewise.service import launch
from edgewise.service.api.app import create_app
from edgewise.service.jobs.children import Child
from edgewise.service.settings import Settings
from edgewise.service.store.database import open_engine
from edgewise.version import __version__
from tests.platforms.main_job import chain

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PYTHONS = list(SpecifierSet(PROJECT["requires-python"]).filter(f"3.{n}" for n in range(8, 20)))
PLATFORMS = [
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
]
# numba's last build for Intel Macs is older than Python 3.14, as the README says.
NEWEST = dict.fromkeys(PLATFORMS, PYTHONS[-1]) | {"x86_64-apple-darwin": "3.13"}
OLDEST_AND_NEWEST = [*product(PLATFORMS, PYTHONS[:1]), *NEWEST.items()]
# Published without a wheel, but pure Python.
NEEDS_NO_COMPILER = "flowio"


@pytest.mark.parametrize(("platform", "python"), OLDEST_AND_NEWEST)
def test_the_locked_dependencies_install_without_a_compiler(platform, python):
    command = f"""uv --system-certs --quiet pip compile pyproject.toml --group build
        --constraint requirements.lock --python-platform {platform} --python-version {python}
        --only-binary :all: --no-binary {NEEDS_NO_COMPILER}"""
    resolved = subprocess.run(
        [sys.executable, "-m", *command.split()], cwd=ROOT, capture_output=True, text=True
    )
    assert "\npymc==" in resolved.stdout, resolved.stderr


def test_the_citation_file_names_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text()


def test_plain_edgewise_opens_the_page(monkeypatch):
    calls = []
    monkeypatch.setattr(sys, "argv", ["edgewise"])
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(cli.gc, "freeze", lambda: None)
    monkeypatch.setattr(launch, "serve", lambda *arguments: calls.append(arguments))
    assert cli.run() == 0
    assert calls == [("127.0.0.1", None, None, True)]


def test_scripts_keep_their_type_whatever_the_registry_says():
    mimetypes.add_type("text/plain", ".js")
    create_app()
    assert mimetypes.guess_type("index.js")[0] == "text/javascript"


def test_an_old_sqlite_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(InputError, match=r"needs 3\.35"):
        open_engine(Settings(data_dir=tmp_path))


def test_memory_is_that_of_the_worker_behind_a_launcher(monkeypatch, tmp_path):
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit\n')
    launcher.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(launcher))
    child = Child()
    try:
        child.ask(id, Settings(), lambda *_: None)
        assert child.memory() > 30 * 10**6
    finally:
        child.kill()


def test_only_a_table_that_excel_would_garble_is_marked():
    assert as_csv(pd.DataFrame({"marker": ["CD3"]})) == b"marker\nCD3\n"
    assert as_csv(pd.DataFrame({"marker": ["IFNγ"]})) == codecs.BOM_UTF8 + "marker\nIFNγ\n".encode()


def test_redirected_output_keeps_greek_letters_under_a_western_code_page(tmp_path):
    (tmp_path / "cells.csv").write_bytes(chain())
    command = [sys.executable, "-m", "edgewise", "inspect", tmp_path]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "IFNγ" in printed.decode()
