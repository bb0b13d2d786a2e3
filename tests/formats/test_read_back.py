"""Sentences that are laid out in each format, by these tests, are read as they were meant."""

import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.errors import TagsproutError
from tagsprout.core.settings import Orthography
from tagsprout.formats import passages
from tagsprout.project.reading import read_string, read_texts
from tagsprout.project.reading.sources import has_verse_lines
from tests.fieldwork import categorised_sentences, pairs, shown, translated

plain_words = st.text("aeiŋɔʔकक𞤀", min_size=1, max_size=6).map("k{}".format)
verses = st.lists(st.lists(plain_words, min_size=1, max_size=5), min_size=1, max_size=5)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("read_back")

    def saved_and_read(name, text):
        data = text.encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return read_texts(folder / name, orthography=Orthography(infer=False)).documents[0]

    return saved_and_read


def words_of(document):
    return [[word for word, _ in sentence] for sentence in pairs(document)]


def blocks(sentences, row):
    rows = ((row(at, *pair) + "\n" for at, pair in enumerate(each, 1)) for each in sentences)
    return "\n".join(map("".join, rows))


MARKUP = [
    "{}",
    "\\wj {}\\wj*",
    '\\w {}|lemma="x" strong="G1"\\w*',
    "\\add \\+nd {}\\+nd*\\add*",
    "{}\\f + \\fr 1.1 \\ft A \\+bk note\\+bk*.\\f*",
    "\\x - \\xo 1.1 \\xt Gen 1\\x*{}",
    "\n\\q2 {}",
    "\n\\s1 A heading\n\\r (Mark 1)\n\\p {}",
    '\\zaln-s |x-lemma="a"\\*\\w {}|x-occurrence="1"\\w*\\zaln-e\\*',
    '\\fig A map|src="a.png"\\fig*{}',
    "\n\\esb \\ms Aside\n\\p More.\n\\esbe\n\\m {}",
]


@given(verses, st.randoms(use_true_random=False))
def test_usfm(read, sentences, random):
    lines = ["\\id LUK A draft", "\\h Luka", "\\mt1 Luka", "\\ip An introduction.", "\\c 2", "\\p"]
    for number, words in enumerate(sentences, 1):
        text = " ".join(random.choice(MARKUP).format(word) for word in words)
        lines.append(f"\\v {number} {text}" + random.choice(["", " \\f + \\ft Never closed"]))
    document = read("a.SFM", "\r\n".join(lines))
    assert (words_of(document), document.titles) == (sentences, {0: "Luka"})
    assert document.references == {at: f"LUK 2:{at + 1}" for at in range(len(sentences))}


def test_usfm_verse_ranges_and_a_verse_with_no_number(read):
    assert read("a.usfm", "\\id MRK\n\\c 3\n\\v 1-2 mi\n").references == {0: "MRK 3:1-2"}
    with pytest.raises(TagsproutError, match=r"line 3: This \\v has no number"):
        read("a.usfm", "\\id MRK\n\\c 3\n\\v mi\n")


@given(verses, st.data())
def test_verse_lines(read, sentences, data):
    lines, numbers = [], []
    for words in sentences:
        lines += [
            *data.draw(st.lists(st.sampled_from(["", "<range>"]), max_size=2)),
            " ".join(words),
        ]
        numbers.append(str(len(lines)))
    document = read("a.txt", "\n".join([*lines, "<range>"]))
    assert (words_of(document), list(document.references.values())) == (sentences, numbers)


@pytest.mark.parametrize(
    ("ending", "expected"), [("a\n" * 1899, True), ("a\n<range>\n", True), ("a\n", False)]
)
def test_a_whole_bible_is_known_by_its_lines(tmp_path, ending, expected):
    (tmp_path / "a.txt").write_text("mi ka su\n" * 40_000 + ending)
    assert has_verse_lines(tmp_path / "a.txt") is expected


@given(verses, st.sampled_from(["\t", "\\t"]))
def test_cldf_examples(read, sentences, separator):
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["ID", "Primary_Text", "Analyzed_Word", "Gloss", "Translated_Text"])
    for at, words in enumerate(sentences):
        analysed = separator.join(f"{word}-a" for word in words)
        glosses = separator.join(["big dog-PL"] * len(words) + ["."])
        text = ", ".join(f"{word}a" for word in words)
        writer.writerow([f"e{at}", text, f"{analysed}{separator}.", glosses, 'Yes, "dogs"'])
    document = read("examples.csv", table.getvalue())
    expected = [word for words in sentences for word in words]
    assert [each[0][:2] for each in document.morphemes.values()] == [
        (w, "big dog") for w in expected
    ]
    assert [document.forms()[at] for at in document.glosses] == [f"{w}a" for w in expected]
    assert translated(document) == dict.fromkeys(range(len(sentences)), 'Yes, "dogs"')


@given(verses)
def test_a_packed_table_of_ids_and_texts(read, sentences):
    rows = (f'MAT 1:{at}\t{" ".join(words)}\t"Go", I\tVa\n' for at, words in enumerate(sentences))
    document = read("a.tsv.gz", "id\ttext\ttext_en\tFrench\n" + "".join(rows))
    assert (words_of(document), document.references[0]) == (sentences, "MAT 1:0")
    assert document.translations[0] == (('"Go", I', "en"), ("Va", "fr"))


@given(categorised_sentences)
def test_interlinear_text_with_no_header(read, sentences):
    lines = {"t": "{0}a", "m": "ni-{0}-a", "p": "A1S-{1}-SUF", "g": "1SG-go-IND"}
    records = (
        "".join(f"\\{m} {' '.join(cell.format(*p) for p in each)}\n" for m, cell in lines.items())
        for each in sentences
    )
    document = read("a.txt", "\\l I go.\n\n".join([*records, ""]))
    assert pairs(document) == [[(f"{form}a", tag) for form, tag in each] for each in sentences]
    assert {morphs[1].gloss for morphs in document.morphemes.values()} == {"go"}


@given(categorised_sentences, st.integers(0, 5))
def test_conllx(read, sentences, more):
    text = blocks(sentences, lambda at, form, tag: f"{at}\t{form}\t_\t{tag}" + "\t_" * more)
    assert pairs(read("a.conll", text)) == sentences


@given(categorised_sentences, st.permutations(["ID", "FORM", "UPOS", "MY:NE"]))
def test_conllu_plus_in_several_passages(sentences, names):
    def row(at, form, tag):
        return "\t".join({"ID": str(at), "FORM": form, "UPOS": tag}.get(n, "PER") for n in names)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passages, "PASSAGE_LENGTH", 60)
        text = f"# global.columns = {' '.join(names)}\n{blocks(sentences, row)}"
        document = read_string(text, format="conllup").documents[0]
    assert pairs(document) == sentences
    assert document.text.count("MY:NE=PER") == len(document.corpus)


def test_conllu_plus_names_a_short_row(read):
    with pytest.raises(TagsproutError, match=r"line 3: .* 2 columns, and this one has 1"):
        read("a.conllup", "# global.columns = ID FORM\n1\tmi\n2\n")


@given(categorised_sentences)
def test_word_underscore_tag(sentences):
    text = "\n".join(" ".join(f"a_{form}_{tag}" for form, tag in each) for each in sentences)
    expected = [[(f"a_{form}", tag) for form, tag in each] for each in sentences]
    assert pairs(read_string(text, format="underscore").documents[0]) == expected


@given(categorised_sentences, st.sampled_from([" ", "   ", "\t"]))
def test_declared_columns_with_entities(read, sentences, gap):
    def row(_, form, tag):
        return gap.join([form.replace("&", "&amp;").replace("<", "&lt;"), "lem", tag])

    head = "<!-- #vrt positional-attributes: word lemma pos -->\n<!-- two\nlines -->\n"
    document = read("a.vrt", head + blocks(sentences, row) + "\n")
    assert (pairs(document), set(document.lemmas.values())) == (sentences, {"lem"})


def test_a_space_typed_for_one_tab(read):
    assert shown(read("a.vert", "mi\tN\nka N\nba na\nsu\tV\nta\tV\n")) == [
        "mi/N ka/N ba na su/V ta/V"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "MI KA\nSU TA\nBA NA\n",
        "ni soma\nu soma\na pika\n" * 9,
        "see a_b and c_d\n",
        "\\section{A}\n\\t a\nb\n",
    ],
)
def test_prose_stays_prose(read, text):
    assert read("a.txt", text).format == "text"
