import zipfile

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.office.docx import read_docx
from tagsprout.formats.office.spreadsheets import read_sheet
from tagsprout.formats.office.workbook_writer import write_workbook
from tests.fieldwork import shown, translated, utterances


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def docx(path, body, part="word/document.xml"):
    with zipfile.ZipFile(path, "w") as archive:
        link = f'<Relationship Type="urn:x/officeDocument" Target="/{part}"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        archive.writestr(part, f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>')
    return path


def test_a_document_reads_as_it_would_print(tmp_path):
    box = f"<w:txbxContent><w:p>{run('In a box')}</w:p></w:txbxContent>"
    paragraphs = [
        f"<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>{run('m')}{run('i ')}<w:ins>{run('ka')}</w:ins>"
        f"<w:del><w:r><w:delText>no</w:delText></w:r></w:del><w:moveFrom>{run('no')}</w:moveFrom>",
        "",
        f"{run('anak')}<w:r><w:noBreakHyphen/><w:t>an</w:t><w:softHyphen/><w:t>ak</w:t><w:tab/>"
        f"<w:instrText>PAGE</w:instrText></w:r><w:hyperlink>{run('su')}</w:hyperlink>",
        f"<w:r><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r>",
    ]
    body = "".join(f"<w:p>{each}</w:p>" for each in paragraphs)
    body += f"<w:tbl><w:tr><w:tc><w:p>{run('a &amp; b')}</w:p></w:tc></w:tr></w:tbl>"
    prose = read_docx(docx(tmp_path / "a.docx", body, "word/document2.xml"))
    assert utterances(prose) == ["mi ka", "anak-anak\tsu", "In a box", "a & b"]


def test_an_empty_or_foreign_document_is_refused(tmp_path):
    with pytest.raises(TagsproutError, match="no text"):
        read_docx(docx(tmp_path / "a.docx", "<w:p/>"))
    (tmp_path / "old.docx").write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(TagsproutError, match=r"not a readable \.docx"):
        read_docx(tmp_path / "old.docx")


@pytest.mark.parametrize(
    ("table", "column"),
    [
        ('id,Text,Translation\n1,"mi ka, su",I go\n2,,\n3,ba,\n', None),
        ("Story 1;;\n\nText #;Text;Free translation\n1;mi ka, su;I go\n2;ba;\n", None),
        ("Wolof\tEnglish\nmi ka, su\tI go\nba\t\n", "wolof"),
        ("Wolof\tEnglish\nmi ka, su\tI go\nba\t\n", "A"),
        ("n\tWolof\tEnglish\n1\tmi ka, su\tI go\n2\tba\t\n", "2"),
    ],
)
def test_a_column_of_utterances(tmp_path, table, column):
    (tmp_path / "a.csv").write_text(table)
    prose = read_sheet(tmp_path / "a.csv", column=column)
    assert (utterances(prose), translated(prose)) == (["mi ka, su", "ba"], {0: "I go"})


@pytest.mark.parametrize(
    "table",
    [
        "text\nmi ka, su\nba\n",
        'text\n"mi ka, su"\nba\n',
        '"mi ka, su"\nba\n',
        'sep=,\nmi ka, su\n""\n"ba"\n',
        "```csv\nmi ka, su\nba\n```\n",
    ],
)
def test_a_lone_column_keeps_its_commas(tmp_path, table):
    (tmp_path / "a.csv").write_text(table)
    assert utterances(read_sheet(tmp_path / "a.csv")) == ["mi ka, su", "ba"]


@pytest.mark.parametrize(
    "rows",
    [
        [["word", "pos", "gloss"], ["mi", "pro", "I"], ["=ka", "v"], [], ["su"]],
        [["sentence", "word", "pos", "gloss"], [1, "mi", "pro", "I"], [1, "=ka", "v"], [2, "su"]],
        [["text", "pos", "gloss"], ["mi =ka", "pro v", "I go"], ["su", "n v"]],
    ],
)
def test_categories_beside_the_words(tmp_path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    document = read_sheet(tmp_path / "a.xlsx")
    assert (shown(document), document.glosses[0]) == (["mi/pro =ka/v", "su"], "I")


@pytest.mark.parametrize("column", [None, "Wolf", "C"])
def test_an_unclear_column_is_never_guessed(tmp_path, column):
    (tmp_path / "a.csv").write_text("Wolof,French\nmi ka,je vais\n")
    with pytest.raises(TagsproutError, match=r"1 'Wolof', 2 'French'.*`column="):
        read_sheet(tmp_path / "a.csv", column=column)


def test_a_clitic_that_excel_saved_as_an_array_formula(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["word"])
    book.active["A2"] = ArrayFormula("A2", "=ka")
    book.save(tmp_path / "a.xlsx")
    assert shown(read_sheet(tmp_path / "a.xlsx")) == ["=ka"]


def test_a_comma_that_cuts_a_cell_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,mi ka\n2,su, ta\n")
    with pytest.raises(TagsproutError, match="line 3: This row has more cells"):
        read_sheet(tmp_path / "a.csv")


def test_a_symbol_font_may_hide_a_bullet_but_not_a_letter(tmp_path):
    symbol = '<w:r><w:sym w:font="Wingdings" w:char="F04E"/></w:r>'
    prose = read_docx(docx(tmp_path / "a.docx", f"<w:p>{symbol}{run(' mi')}</w:p>"))
    assert prose.annotations.coverage.left_out == ("symbols in picture fonts",)
    with pytest.raises(TagsproutError, match="'wa□e' has a letter that its font hides"):
        read_docx(docx(tmp_path / "a.docx", f"<w:p>{run('wa')}{symbol}{run('e')}</w:p>"))


@pytest.mark.parametrize(
    ("heading", "labels"), [("Sentence", "1 2"), ("Utterance", "a.001 a.002"), ("Text", "Dog Dog")]
)
def test_a_column_that_only_labels_the_rows_is_not_the_text(tmp_path, heading, labels):
    rows = "{},mi ka,I go\n{},su na,he came\n".format(*labels.split())
    (path := tmp_path / "a.csv").write_text(f"{heading},Vernacular,English\n{rows}")
    assert utterances(read_sheet(path)) == ["mi ka", "su na"]
    path.write_text(f"{heading},Wolof,English\n{rows}")
    with pytest.raises(TagsproutError, match="The column of the text is not clear"):
        read_sheet(path)
    assert utterances(read_sheet(path, column=heading)) == labels.split()


def test_a_text_may_repeat_itself(tmp_path):
    (path := tmp_path / "a.csv").write_text("take,text,English\n1,mi ka,I go\n2,mi ka,I went\n")
    assert utterances(read_sheet(path)) == ["mi ka", "mi ka"]


def test_a_word_that_looks_like_an_escape_comes_back_as_it_was(tmp_path):
    with (path := tmp_path / "words.xlsx").open("wb") as file:
        write_workbook(file, "Text", ["word", "pos"], [["k_x0041_a", "n"], ["su", "v"]])
    assert shown(read_sheet(path)) == ["k_x0041_a/n su/v"]


def test_a_cell_cannot_put_nul_in_a_word(tmp_path):
    with (path := tmp_path / "words.xlsx").open("wb") as file:
        write_workbook(file, "Text", ["word", "pos"], [["k\0a", "n"], ["su", "v"]])
    assert shown(read_sheet(path)) == ["ka/n su/v"]
