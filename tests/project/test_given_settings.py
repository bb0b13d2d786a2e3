from dataclasses import replace
from pathlib import Path

import pytest

import tagsprout
from tagsprout.core.tagset import Tag, Tagset
from tagsprout.formats.settings import read_settings, save_settings
from tests.remembering import add, answer, said, write


def test_later_changes_stand_when_the_first_command_is_repeated(work):
    given = write(Path("mine.toml"), 'letters = ":"')
    add(work, settings=given)
    tagsprout.change_tagset(work, "add", ["IDEO"])
    answer(work, "ko", "IDEO")
    add(work, "texts", settings=given)
    assert said(work, "ko") == {("IDEO", "WordAnswer")}
    settings = add(work, settings=write(given, 'letters = "7"')).settings
    assert (settings.orthography.letters, settings.tagset.names[-1]) == ("7", "IDEO")

    write(work / "settings.toml", (work / "settings.toml").read_text().replace('"7"', '"8"'))
    with pytest.raises(tagsprout.TagsproutError, match='letters is "9" here and "8" there'):
        add(work, settings=write(given, 'letters = "9"'))


def test_a_change_of_tagset_keeps_the_comments(work):
    mine = '# Awa chose these.\nletters = ":"  # length\n'
    write(work / "settings.toml", mine)
    tagsprout.change_tagset(work, "add", ["IDEO"])
    assert (work / "settings.toml").read_text().startswith(mine)


def test_a_renamed_tag_keeps_its_place_and_its_remarks(tmp_path):
    lines = ["[tagset]", "# Open", 'N = "Noun"  # one', "", "# Verbs", 'V  = "Verb" # two', ""]
    path = write(tmp_path / "settings.toml", "\n".join(lines))
    old = read_settings(path)
    save_settings(path, replace(old, tagset=Tagset((Tag("NN", "Noun"), old.tagset.tags[1]))), path)
    lines[2] = 'NN = { description = "Noun" }  # one'
    assert path.read_text() == "\n".join(lines)


@pytest.mark.parametrize(
    "layout",
    [
        '# a\ntagset = [\n  "N", # b\n  "V",\n] # c\n',
        '# a\n[tagset.N]\n# b\ndescription = "#1"\n[tagset.V] # c\n',
        '# a\ntagset.N = "Noun" # b\ntagset.V = "Verb" # c',
        '\ufeff# a\r\n[tagset] # b\r\n"N" = "Noun"\r\nV = "Verb" # c\r\n',
    ],
)
def test_no_layout_of_the_file_loses_a_comment(tmp_path, layout):
    path = write(tmp_path / "settings.toml", layout)
    old = read_settings(path)
    new = replace(old, tagset=Tagset((Tag("A"), *old.tagset.tags[:1])), facts=("SOV",))
    save_settings(path, new, path)
    assert read_settings(path) == new
    assert all(f"# {remark}\n" in path.read_text() for remark in "abc")
