import pytest

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write, refuse_to_overwrite


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.txt", "old")]


def test_an_input_is_not_overwritten_under_another_name_or_through_its_folder(tmp_path):
    text = tmp_path / "text.txt"
    text.write_text("mi ka")
    for given in (tmp_path / ".." / tmp_path.name / "text.txt", tmp_path):
        with pytest.raises(TagsproutError, match="overwrite an input"):
            refuse_to_overwrite(text, [None, given])
    refuse_to_overwrite(tmp_path / "new.txt", [text])
