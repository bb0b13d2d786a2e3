import io

import pytest

from tagsprout.commands.name import NameOptions, name_classes
from tagsprout.core.errors import TagsproutError
from tagsprout.naming.universals.parsing import SHIPPED

UNIVERSALS = NameOptions("universals")


@pytest.fixture(scope="module")
def treebank(shared):
    return next((shared / "corpora" / "ud" / "Danish-DDT").glob("*test*"))


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("The dog saw 12 cats. The cats saw 7 dogs. A dog ran.\n" * 5)
    return path


def table(named):
    stream = io.BytesIO()
    named.write(stream)
    header, *rows = (line.split("\t") for line in stream.getvalue().decode().splitlines())
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def test_the_command_writes_a_row_for_each_class_and_says_the_profile(run, treebank, tmp_path):
    output = tmp_path / "names.tsv"
    done = run("name", treebank, "--namer", "universals", "--fact", "SVO", "-o", output)
    header, *rows = (line.split("\t") for line in output.read_text("utf-8").splitlines())
    assert header[:3] == ["class", "upos", "probability"]
    assert {"NOUN", "VERB", "ADP", "PUNCT"} <= {row[0] for row in rows if row[0] == row[1]}
    assert "Word order: SVO (stated)" in done.stderr


def test_the_learned_namer_pools_its_beliefs_and_respects_facts(treebank):
    rows = table(name_classes(treebank))
    assert [rows[tag]["upos"] for tag in ("NOUN", "VERB", "ADP")] == ["NOUN", "VERB", "ADP"]
    rows = table(name_classes(treebank, options=NameOptions(facts=("no adpositions",))))
    assert "ADP" not in {row[column] for row in rows.values() for column in ("upos", "runner_up")}


@pytest.mark.parametrize(
    ("lines", "labels"),
    [
        ("word\tclass\tcount\nthe\tx\t2\n12\ty\t1\n7\ty\t1\n.\tz\t3\n", "xyz"),
        ("0\tthe\t2\n10\t12\t1\n10\t7\t1\n11\t.\t3\n", ["0", "10", "11"]),
    ],
)
def test_a_class_file_keeps_its_labels_and_covers_capitals(text, tmp_path, lines, labels):
    (tmp_path / "classes").write_text(lines)
    rows = table(name_classes(text, tmp_path / "classes", UNIVERSALS))
    assert [(rows[label]["tokens"], rows[label]["upos"]) for label in labels[1:]] == [
        ("10", "NUM"),
        ("15", "PUNCT"),
    ]
    assert rows[labels[0]]["tokens"] == "10"


def test_an_edited_universals_file_changes_the_names(text, tmp_path):
    (tmp_path / "classes").write_text("12\ty\n7\ty\n.\tz\n")
    mine = tmp_path / "mine.toml"
    edited = SHIPPED.read_text("utf-8").replace('upos = "NUM"', 'upos = "ADJ"')
    mine.write_text(edited, "utf-8-sig", newline="\r\n")
    named = name_classes(text, tmp_path / "classes", NameOptions("universals", universals=mine))
    assert table(named)["y"]["upos"] == "ADJ"


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (None, "no tags to name"),
        ("word\tclass\nthe\t1\ndog\n", "line 3: This line has no class"),
        ("chien\t1\n", "None of this file's words"),
        ("".join(f"w{number}\tc{number}\n" for number in range(2001)), "limit is 2,000"),
    ],
    ids=["no classes", "broken", "another text's", "too many"],
)
def test_classes_that_cannot_be_named_are_refused(text, tmp_path, lines, said):
    (tmp_path / "classes").write_text(lines or "")
    with pytest.raises(TagsproutError, match=said):
        name_classes(text, lines and tmp_path / "classes", UNIVERSALS)


def test_contradictory_settings_are_refused_with_their_file(text, tmp_path):
    settings = tmp_path / "settings.toml"
    settings.write_text('facts = ["SOV", "VSO"]')
    with pytest.raises(TagsproutError, match=r'settings.toml: The stated facts "SOV" and "VSO"'):
        name_classes(text, options=NameOptions(settings=settings))
