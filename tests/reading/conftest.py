import pytest


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("side")

    def write_text(text, name="side.txt"):
        (folder / name).write_text(text, encoding="utf-8")
        return folder / name

    return write_text
