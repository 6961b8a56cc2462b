import subprocess
import sys

IMPORT = "from edgewise.core.compiling import kernel\n"
CALLER = """
from callee import inner
from limits import LIMIT

@kernel
def outer():
    return inner() + LIMIT
"""
RUN = "from caller import outer; print(outer(), len(outer.stats.cache_hits))"


def test_a_cached_kernel_follows_edits_to_what_it_takes_from_other_files(tmp_path):
    (tmp_path / "caller.py").write_text(IMPORT + CALLER)

    def answer_and_hits(inner, limit):
        (tmp_path / "callee.py").write_text(f"{IMPORT}@kernel\ndef inner():\n    return {inner}")
        (tmp_path / "limits.py").write_text(f"LIMIT = {limit}")
        return subprocess.check_output([sys.executable, "-Bc", RUN], cwd=tmp_path).split()

    assert answer_and_hits(1, 10) == [b"11", b"0"]
    assert answer_and_hits(1, 10) == [b"11", b"1"]
    assert answer_and_hits(2, 10) == [b"12", b"0"]
    assert answer_and_hits(2, 20) == [b"22", b"0"]
