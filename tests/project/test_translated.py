"""Which files a project takes as translations, and of which text."""

from pathlib import Path

import pytest

import tagsprout
from tagsprout import TagsproutError
from tests.annotating import text
from tests.remembering import add, write

DOGS, BIRDS = "The dog runs.\nThe cat sleeps.\n", "A bird sings.\nIt flies.\n"
FIRST, SECOND = "zabozabo zibozibo zubozubo.\nzebozebo zobozobo.\n", "mi su.\nti ko.\n"


def translated(project, word):
    """The first word of each sentence whose translation has this word."""
    found = tagsprout.search(project, "<s> []")
    return [match.match for match in found if word in match.translation]


def roles(project):
    return {one.name: one.role for one in tagsprout.list_inputs(project)}


def test_a_translation_never_passes_to_another_text_of_as_many_lines(work, caplog):
    add(work, write(Path("b.txt"), FIRST), translation=write(Path("b.en.txt"), DOGS))
    add(work, write(Path("c.txt"), SECOND), translation=write(Path("c.en.txt"), BIRDS))
    assert (translated(work, "dog"), translated(work, "bird")) == (["zabozabo"], ["mi"])
    tagsprout.remove_inputs(work, "b.txt")
    assert "It goes line by line with b.txt, which the project no longer has" in caplog.text
    assert (translated(work, "dog"), translated(work, "bird")) == ([], ["mi"])
    add(work, write(Path("d.txt"), FIRST), translation="b.en.txt")
    assert translated(work, "dog") == ["zabozabo"]


def test_it_follows_its_text_to_a_new_name_and_no_further(work):
    add(work, write(Path("b.txt"), FIRST), translation=write(Path("b.en.txt"), DOGS))
    add(work, Path("b.txt").rename("story.txt"), write(Path("c.txt"), SECOND))
    assert translated(work, "dog") == ["zabozabo"]
    add(work, write(Path("story.txt"), FIRST + "su.\n"), "c.txt", translation="b.en.txt")
    assert translated(work, "dog") == []


def test_a_wildcard_does_not_make_a_text_of_the_translation(work):
    english = write(Path("b.en.txt"), DOGS)
    with pytest.raises(TagsproutError, match="also given as a translation"):
        add("Q", english, translation=english)
    add(work, english, write(Path("b.txt"), FIRST), translation=english)
    assert [*roles(work).items()][2:] == [("b.txt", "text"), ("b.en.txt", "translation")]


def test_a_swapped_pair_is_pointed_out_and_the_right_command_mends_it(tmp_path, caplog):
    ours = write(tmp_path / "ours.txt", text(40))
    lines = len(ours.read_text("utf-8").splitlines())
    english = write(tmp_path / "en.txt", "The old man saw the house.\n" * lines)
    add(tmp_path / "P", english, translation=ours)
    assert "looks like English, so the two may be swapped" in caplog.text
    add(tmp_path / "P", ours, translation=english)
    assert roles(tmp_path / "P") == {"ours.txt": "text", "en.txt": "translation"}
