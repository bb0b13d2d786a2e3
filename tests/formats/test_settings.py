import pytest

from tagsprout.core.errors import TagsproutError
from tagsprout.core.settings import Orthography, Settings
from tagsprout.core.tagset import UPOS, Tag, Tagset
from tagsprout.formats.settings import read_settings, write_settings

OWN = Settings(
    Orthography("'\"\\:", "turkic", "/", ("l'", "+que"), ("Dr.",), "end", infer=False),
    Tagset((Tag("N$", 'A "noun"\n', "NOUN"), Tag("VERB"), Tag("v.t"), Tag("letters"))),
    ("SOV", "no articles"),
    "xpos",
)


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "settings.toml").write_text(text, encoding="utf-8")
        return read_settings(tmp_path / "settings.toml")

    return read_text


@pytest.mark.parametrize("settings", [Settings(), OWN])
def test_what_is_written_reads_back(tmp_path, settings):
    with (tmp_path / "settings.toml").open("wb") as file:
        write_settings(file, settings)
    assert read_settings(tmp_path / "settings.toml") == settings


def test_short_ways_to_write_things(read):
    assert read('\ufeffletters = "\' :"\r\n').orthography == Orthography("':")
    assert read('tagset = ["NOUN", "V"]').tagset == Tagset.of(["NOUN", "V"])
    tagset = read('[tagset]\nN = "Noun"\nV = { upos = "verb" }').tagset
    assert tagset.tags == (Tag("N", "Noun"), Tag("V", "", "VERB"))
    assert read("").tagset == UPOS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\nleters = "7"', "line 2: There is no setting 'leters'. Did you mean letters?"),
        ("letters = 7", "line 1: letters cannot be 7. Give text"),
        ('clitics = "l\'"', "Give a list"),
        ('infer = "no"', "true or false"),
        ('case_folding = "turkish"', '"turkic"'),
        ("\nletters = “7”", "line 2: This is not valid TOML"),
        ("infer = False", "line 1: .*infer = false or infer = true, in small letters"),
        ("\nletters = 7a\n", 'line 2: .*letters = "7a"'),
        ("line_breaks: end", 'line_breaks = "end"'),
        ("abbreviations = Dr., etc.", r'abbreviations = \["Dr.", "etc."\]'),
        ("infer = true\ninfer = false\n", "line 2: .*each name once"),
        ('[tagset]\nN = { upos = "NOON" }', "line 2: .*Did you mean NOUN"),
        ('[tagset]\nN = { desc = "x" }', "only a description and a upos"),
        ('[tagset]\n"a b" = "x"', "without spaces"),
        ('[tagset]\nN = "Noun"\nletters = "7"', r"line 3: .*Move it above \[tagset\]"),
        ("[tagset]", "1 to 1,000 tags"),
    ],
)
def test_mistakes_are_explained(read, text, message):
    with pytest.raises(TagsproutError, match=message):
        read(text)
