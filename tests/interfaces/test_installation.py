import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.platforms.main_job import AWKWARD

ROOT = Path(__file__).parents[2]


def test_a_wheel_built_from_the_git_url_runs_the_main_job_outside_the_checkout(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, f"git+{ROOT.as_uri()}"], check=True)
    site = tmp_path / AWKWARD
    (wheel,) = tmp_path.glob("edgewise-*.whl")
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)
    assert "Plotly" in (site / "edgewise" / "page" / "licences.txt").read_text()
    # Compiling the kernels again would take a minute, and show nothing about the package.
    for kernel in (ROOT / "backend").rglob("*.nb[ic]"):
        copy = site / kernel.relative_to(ROOT / "backend")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kernel, copy)

    printed = subprocess.check_output(
        [sys.executable, "-m", "tests.platforms.main_job"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])},
        text=True,
    )
    assert printed.startswith(str(site))
