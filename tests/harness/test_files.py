import os

from wordbench import WordVectors

MODEL = WordVectors(["a"], [[1.0]])


def test_saving_again_keeps_a_link_and_the_files_mode(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link.glove").symlink_to("private")
    MODEL.save(tmp_path / "link.glove")
    assert (tmp_path / "link.glove").is_symlink()
    assert (tmp_path / "private").read_text() == "a 1\n"
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        MODEL.save(tmp_path / "pipe", "glove")
        assert pipe.read() == "a 1\n"
    assert (tmp_path / "pipe").is_fifo()


def test_the_longest_name_can_be_saved(tmp_path):
    MODEL.save(tmp_path / f"{'x' * 249}.glove")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a 1\n"]
