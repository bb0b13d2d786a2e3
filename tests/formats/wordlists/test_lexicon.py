import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.errors import TagsproutError
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.office import archives
from tagsprout.formats.office.workbook_writer import write_workbook
from tagsprout.formats.wordlists.lexicon import read_lexicon, write_lexicon, write_lexicon_workbook

CLEAN = Lexicon.of([("mi", ["PRON"]), ("ka", ["NOUN", "VERB"])])
AWKWARD = [
    "nan",
    "NA",
    "null",
    '"',
    "=ka",
    "-ka",
    "'a",
    "1-2",
    "#",
    "_",
    ",",
    "007",
    "ba na",
    "#N/A",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lexicons")


@pytest.fixture(scope="module")
def read(folder):
    def read_typed(text, tagset=UPOS, name="lexicon.tsv"):
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_lexicon(folder / name, tagset)

    return read_typed


def written(lexicon, columns=None, spreadsheet=False):
    table, workbook = io.BytesIO(), io.BytesIO()
    write_lexicon(table, lexicon, columns)
    if not spreadsheet:
        return table.getvalue()
    write_lexicon_workbook(workbook, table.getvalue())
    return workbook.getvalue()


def workbook(rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "mi\tPRON\nka\tNOUN VERB\n",
        "mi\tPRON\r\nka\tNOUN, VERB",
        "mi\tPRON\rka\tNOUN\tVERB\r",
        'mi\tPRON\nka\t"NOUN, VERB"\n',
        '"mi"\t"PRON"\n"ka"\t"NOUN VERB"\n',
        'mi,PRON\nka,"NOUN, VERB"\n',
        "mi,PRON\nka,NOUN,VERB\n",
        "mi;PRON\nka;NOUN, VERB\n",
        "sep=;\nmi;PRON\nka;NOUN/VERB\n",
        "mi PRON\nka NOUN VERB\n",
        "mi\tPRON\nka NOUN VERB\n",
        "mi\tpron\nka\tnoun\n\n ka \t Verb \nka\tNOUN\nsu\t\n",
        "\ufeffMy words, March\n\nWord\tTags\tNotes\nmi\tPRON\tI, me\nka\tNOUN VERB\n",
        "Exported;2024\nPOS;Word\nPRON;mi\nNOUN;ka\nPOS;Word\nVERB;ka\n",
        "Wolof\tPart of speech\nmi\tPRON\nka\tNOUN VERB\n",
        "word\ttag 1\ttag 2\tclass\nmi\tPRON\t\t3\nka\tNOUN\tVERB\t4\n",
        "word\txpos\tupos\nmi\tP\tPRON\nka\tN\tNOUN VERB\n",
        "# checked, twice\n,mi,PRON\n,ka,NOUN VERB\n",
        "ka\tNOUN VERB\nword\ttag\nmi\u200b\tPRON\n",
        'word\ttag\tnote\nmi\tPRON\t"two\nlines"\nka\tNOUN VERB\t\n',
    ],
)
def test_a_table_as_people_type_it_is_the_clean_one(read, text):
    assert read(text) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "ka\tNOUN:0.8 VERB:0.2",
        "ka\tNOUN 0.8, VERB 0.2",
        "ka\tNOUN (80%) VERB (20%)",
        "ka\tNOUN\t0.8\tVERB\t0.2",
        "ka;NOUN;0,8\nka;VERB;0,2",
        "ka\tNOUN VERB:0.2",
        "word,tag,weight\nka,NOUN,0.8\nka,VERB,0.2",
        "word\ttags\tweights\nka\tNOUN VERB\t0.8 0.2",
        "ka\tNOUN VERB\t0.8 0.2",
    ],
)
def test_weights(read, text):
    assert read(text).entries == {"ka": Entry(("NOUN", "VERB"), pytest.approx((0.8, 0.2)))}


@pytest.mark.parametrize("row", ["{0}\t{1}\tsome gloss", "{1}\t{0}"])
def test_columns_with_no_header(read, row):
    entries = [("mi", "PRON"), ("ka", "NOUN"), ("ka", "VERB")]
    assert read("\n".join(row.format(*entry) for entry in entries)) == CLEAN


@pytest.mark.parametrize("name", ["lexicon.tsv", "lexicon.xlsx"])
def test_awkward_words_stay_text_in_and_out(read, name):
    lexicon = Lexicon.of((word, ["X"]) for word in AWKWARD)
    columns = {"count": range(len(lexicon)), "source": ["Lexicon"] * len(lexicon)}
    data = written(lexicon, columns=columns, spreadsheet=name.endswith("xlsx"))
    assert read(data, name=name) == lexicon


@pytest.mark.parametrize("tagset", [UPOS, None])
def test_a_word_that_is_also_a_heading_is_no_header(read, tagset):
    assert list(read("class\tnoun\nword\tnoun\ntag\tverb", tagset).entries) == [
        "class",
        "word",
        "tag",
    ]


def test_a_lone_quotation_mark_swallows_no_rows(read):
    for mark in "\t,;":
        lexicon = read('" PUNCT\nmi PRON\n" SYM\n'.replace(" ", mark))
        assert lexicon == Lexicon.of([('"', ["PUNCT", "SYM"]), ("mi", ["PRON"])])


def test_a_workbook_has_text_cells_and_no_timestamps():
    data = written(Lexicon.of((word, ["X"]) for word in AWKWARD), spreadsheet=True)
    cells = openpyxl.load_workbook(io.BytesIO(data)).active["A"][1:]
    assert [(c.value, c.data_type, c.number_format) for c in cells] == [
        (word, "s", "@") for word in AWKWARD
    ]
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert {member.date_time[0] for member in archive.infolist()} == {1980}
    today = str(datetime.date.today()).encode()
    assert not any(today in archive.read(name) for name in archive.namelist())


def test_a_workbook_has_a_bold_frozen_header_and_any_number_of_columns():
    header = [f"={number}" for number in range(30)]
    write_workbook(stream := io.BytesIO(), "A & B", header, [["<a>", 2, ""] * 10])
    sheet = openpyxl.load_workbook(stream)["A & B"]
    assert list(sheet.values) == [tuple(header), ("<a>", 2, None) * 10]
    assert [(cell.font.b, cell.data_type) for cell in sheet["AB"]] == [(True, "s"), (False, "s")]
    assert (sheet.freeze_panes, sheet.column_dimensions["A"].number_format) == ("A2", "@")


def test_what_a_spreadsheet_made_of_typed_words(read):
    rows = [["word", "tag", "seen"], ["=ka", "X", datetime.date.today()], ["=-ka", "X"], [7, "NUM"]]
    assert list(read(workbook(rows), name="a.xlsx").entries) == ["=ka", "-ka", "7"]
    with pytest.raises(TagsproutError, match=r"line 5: .* a date .* as Text"):
        read(workbook([*rows, [datetime.date(2024, 1, 2), "NUM"]]), name="a.xlsx")


def test_sheets_that_share_the_header_are_read_and_notes_are_not(read):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Exported by", "me"])
    for name, row in [("A-L", ["ka", "NOUN VERB"]), ("M-Z", ["mi", "PRON"])]:
        sheet = book.create_sheet(name)
        for cells in [["Letters", name], ["word", "tag"], row]:
            sheet.append(cells)
    book.save(stream)
    assert read(stream.getvalue(), name="a.xlsx") == CLEAN
    with pytest.raises(TagsproutError, match="sheet 'M-Z', line 3"):
        read(stream.getvalue(), Tagset.of(["NOUN", "VERB"]), name="a.xlsx")


def test_tags_that_are_punctuation_or_have_spaces(read):
    text = "word\ttag\n,\t,\n's\tPOS\nhis\tPP$, NN+BEZ\n;\t: ,\n"
    expected = Lexicon.of([(",", [","]), ("'s", ["POS"]), ("his", ["PP$", "NN+BEZ"]), (";", ":,")])
    assert read(text, None) == read(text, Tagset.of([",", ":", "POS", "PP$", "NN+BEZ"])) == expected
    spaced = Lexicon.of([("ka", ["mass noun", "verb"])])
    assert read(written(spaced), Tagset.of(["mass noun", "verb"])) == spaced


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mi\tPRON\n\nka\tNUON\n", "line 3: 'NUON' .* nearest tag is NOUN.* your own tagset"),
        ("mi\tPRN\nka\tNOUN\n", "line 1: 'PRN'"),
        ("mi,PRON\n,,PUNCT\n", "line 2: .* no single word"),
        ('mi,PRON\n"ka,NOUN\nsu,VERB\n', "line 2: A quotation mark is never closed"),
        ("word\ttags\tweights\nka\tNOUN VERB\t1\n", "line 2: The weights of 'ka'"),
        ("ka\tNOUN\t-1\n", "line 1: '-1'"),
        ("", "No word"),
        pytest.param("mi ka " * 600, "limit of 1,000 columns", id="prose"),
    ],
)
def test_a_fault_is_named_with_its_row(read, text, message):
    with pytest.raises(TagsproutError, match=message):
        read(text)


def test_swapped_columns_are_refused(read):
    with pytest.raises(TagsproutError, match="swapped"):
        read("".join(f"NN\tw{number}\n" for number in range(2000)), None)


def test_a_workbook_that_unpacks_too_far_is_refused(read, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(TagsproutError, match="unpacks to"):
        read(workbook([["mi", "PRON"]]), name="a.xlsx")


words = st.text(st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1, max_size=6)
tag_lists = st.lists(st.sampled_from(UPOS.names), min_size=1, max_size=3, unique=True)


@given(st.dictionaries(words.map(word_key), tag_lists, min_size=1, max_size=8), st.booleans())
def test_write_then_read(read, entries, spreadsheet):
    lexicon = Lexicon.of(entries.items())
    data = written(lexicon, spreadsheet=spreadsheet)
    assert read(data, name="a.xlsx" if spreadsheet else "a.tsv") == lexicon


@pytest.mark.parametrize("row", ["ka noun verb", "ka,NOUN,VERB", "ka; NOUN, verb"])
def test_a_row_typed_without_its_tab_is_not_lost(read, row):
    assert read(f"Wolof noun\nmi\tPRON\nSome verbs\nba na\n{row}\n") == CLEAN


def test_a_slip_in_a_row_without_its_tab_is_reported(read):
    with pytest.raises(TagsproutError, match=r"line 2.*nearest tag is VERB"):
        read("mi\tPRON\nka VREB\n")


@pytest.mark.parametrize("text", ['<?xml version="1.0"?>\n<lift/>', "\\lx mi\n\\ps n\n"])
def test_a_dictionary_is_sent_to_its_own_option(read, text):
    with pytest.raises(TagsproutError, match="`dictionary=`"):
        read(text)
