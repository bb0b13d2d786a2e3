import tomllib
from pathlib import Path

import pytest

from tagsprout import TagsproutError
from tagsprout.evidence.parallel import references
from tagsprout.evidence.parallel.matching import match_translation, pairs_of
from tagsprout.project.reading import ReadOptions, read_texts, read_translation


@pytest.fixture
def match(tmp_path):
    """The words and the translation of each pair. The last file is the translation."""

    def matched(**files):
        paths = [tmp_path / name.replace("_", ".") for name in files]
        for path, text in zip(paths, files.values(), strict=True):
            path.write_text(text, encoding="utf-8")
        texts = read_texts(paths[:-1])
        translation = read_translation(paths[-1], ReadOptions()).documents[0]
        pairs = match_translation(texts.documents, translation, paths[-1])
        return [(" ".join(texts.corpus.words(pair.start, pair.end)), pair.text) for pair in pairs]

    return matched


def test_ids_match_in_any_text_and_order_and_may_be_missing(match):
    assert match(
        a_tsv="id\ttext\nx1\tKa mi. Su lo.\nx2\tPe.\n",
        b_tsv="id\ttext\ny1\tTu na.\n",
        en_tsv="id\ttext\nY1\tThey sat.\nz\tNo.\nx1\tI came. You went.\n",
    ) == [("Ka mi . Su lo .", "I came. You went."), ("Tu na .", "They sat.")]


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("id\ttranslation\nx1\tI came.\n", ["I came."]),
        ("Mark\n\nVerse\tWEB\nx1\tI came.\n", ["I came."]),
        (
            "ref\tWolof\tEnglish\tFrançais\nx1\tKa mi.\tI came.\tMe voici.\n",
            ["I came.", "Me voici."],
        ),
        ("id\ttext\tfree translation\nx1\tKa mi.\tI came.\n", ["I came."]),
    ],
)
def test_a_table_gives_its_translations_however_it_heads_them(match, table, said):
    assert match(a_tsv="id\ttext\nx1\tKa mi.\n", en_tsv=table) == [("Ka mi .", one) for one in said]


def test_a_range_of_verses_joins_them_on_the_other_side(match):
    assert match(
        a_usfm="\\id MRK\n\\c 1\n\\p\n\\v 1-2 Ka mi.\n\\v 3 Su.\n\\v 4 Lo.\n",
        en_tsv="id\ttext\nMRK 1:1\tOne.\nMRK 1:2\tTwo.\nMRK 1:3-4\tThe rest.\n",
    ) == [("Ka mi .", "One. Two."), ("Su . Lo .", "The rest.")]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        *(("MRK", name) for name in ("Mark 1:2", "mk. 1.2", "Mark.01.002", "Marc 1,2", "Мк 1:2")),
        *(("1JN", name) for name in ("1 John 1:2", "I John 1:2", "1Juan 1:1-2")),
        ("SNG", "Song of Songs 1:2"),
    ],
)
def test_a_verse_matches_by_any_name_of_its_book(match, code, name):
    assert match(
        a_usfm=f"\\id {code}\n\\c 1\n\\p\n\\v 2 Ka mi.\n\\v 3 Su.\n",
        en_tsv=f"id\ttext\nJohn 1:2\tNo.\n{name}\tYes.\n",
    ) == [("Ka mi .", "Yes.")]


def test_no_name_stands_for_two_books():
    table = tomllib.loads(Path(references.__file__).with_name("books.toml").read_text("utf-8"))
    for code, names in table.items():
        for name in (code, *names.split(", ")):
            assert references.reference_keys(f"{name} 3:4") == [f"{code.lower()}3:4"], name


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Ka mi. Su.\nPe.\nTu na.\n", "I came. Go.\n\nThey sat.\n"),
        ("Ka mi. Su.\nPe.\nTu na.", "I came. Go.\r\n\r\nThey sat.\r\n\r\n"),
        ("Ka mi. Su.\n\nTu na.\n", "I came. Go.\nThey sat.\n"),
    ],
)
def test_without_ids_it_goes_by_line_with_the_text_that_has_as_many(match, ours, theirs):
    assert match(other_txt="Lo.\n" * 9, a_txt=ours, en_txt=theirs) == [
        ("Ka mi . Su .", "I came. Go."),
        ("Tu na .", "They sat."),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a_tsv": "id\ttext\nx1\tKa.\n", "en_tsv": "id\ttext\ny1\tGo.\n"}, "“y1”.*“x1”"),
        ({"a_txt": "Ka.\nMi.\n", "en_tsv": "id\ttext\ny1\tGo.\n"}, "the texts have none"),
        ({"a_txt": "Ka.\n", "en_tsv": "x1\tGo.\nx2\tSit.\n"}, "heads the columns 'id' and 'text'"),
        ({"a_txt": "Ka.\nMi.\nSu.\n", "en_txt": "Go.\nSit.\n"}, "2 lines, but a.txt has 3"),
        ({"a_txt": "Ka.\n", "b_txt": "Mi.\n", "en_txt": "Go.\n"}, "several texts.*a.txt.*b.txt"),
    ],
)
def test_a_translation_that_matches_nothing_says_why(match, files, message):
    with pytest.raises(TagsproutError, match=message):
        match(**files)


def test_the_sentences_of_one_utterance_make_one_pair(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_text("id\ttext\ttranslation\n1\tKa mi. Su lo.\tYes.\n2\tPe.\tYes.\n3\tTu.\t\n")
    (document,) = read_texts([path]).documents
    pairs = pairs_of([(document.corpus, document.annotations)])
    assert [pair[:3] for pair in pairs] == [(0, 6, "Yes."), (6, 8, "Yes.")]
