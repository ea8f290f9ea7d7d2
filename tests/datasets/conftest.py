import pytest


@pytest.fixture
def file(tmp_path):
    def write(text, name="own.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write
