"""Whatever the bytes, a reader of fieldwork files gives a result or our own error."""

import contextlib
import io
import zipfile
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS
from tagsprout.formats.fieldwork.elan import read_elan
from tagsprout.formats.fieldwork.flex import read_flex
from tagsprout.formats.fieldwork.toolbox import read_toolbox
from tagsprout.formats.fieldwork.usfm import read_usfm
from tagsprout.formats.office.docx import read_docx
from tagsprout.formats.office.spreadsheets import read_sheet
from tagsprout.formats.plain.lines import read_lines
from tagsprout.formats.wordlists.dictionary import read_dictionary
from tagsprout.formats.wordlists.lexicon import read_lexicon, write_lexicon_workbook
from tests.fieldwork import (
    eaf,
    flextext,
    item,
    tagged,
    words,
    write_elan,
    write_flex,
    write_toolbox,
)


def there_and_back(read, write):
    return lambda path: write(path, tagged(read(path)))


def packed(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def word_document(stream):
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            zipfile.ZipInfo("word/document.xml"), "<document><p><t>a</t></p></document>"
        )


FLEX = flextext(item("txt", "mi ka.") + words(item("txt", "mi") + item("pos", "n")))
ELAN = eaf(
    ("tx", "", "", [("a", (0, 1), "mi ka")]),
    ("wd", "tx", "Symbolic_Subdivision", [("b", "a", "mi")]),
)
LIFT = (
    "<lift><entry><lexical-unit><form><text>ka</text></form></lexical-unit>"
    '<sense><grammatical-info value="n"/></sense></entry></lift>'
)
WORKBOOK = packed(partial(write_lexicon_workbook, table=b"word\ttags\na\tX\n"))
READERS = {
    "a.flextext": (there_and_back(read_flex, write_flex), FLEX.encode()),
    "a.eaf": (there_and_back(read_elan, write_elan), ELAN.encode()),
    "a.db": (
        there_and_back(read_toolbox, write_toolbox),
        b"\\tx mi, ka\n\\mb m -i ka\n\\ps n -x v",
    ),
    "a.docx": (read_docx, packed(word_document)),
    "a.usfm": (read_usfm, b"\\id MRK\n\\c 1\n\\v 1 mi\\f + a\\f* \\w ka|b\\w*"),
    "verses.txt": (read_lines, b"mi ka\n\n<range>\nsu\n"),
    "examples.csv": (
        read_sheet,
        b"ID,Primary_Text,Analyzed_Word,Gloss\n1,mi ka,m-i\\tka,a-b\\tc\n",
    ),
    "a.lift": (read_dictionary, LIFT.encode()),
    "words.db": (read_dictionary, b"\\lx -ka\n\\a ga\n\\ps n, v\n"),
    "words.csv": (read_dictionary, b'n,lemma,pos\n1,ka,"n, v"\n'),
    "text.csv": (read_sheet, b'ref,word,pos\n1,ka,n\n2,".",\n'),
    "a.tsv": (partial(read_lexicon, tagset=UPOS), b"word\ttags\tweight\nka\tX:1, SYM 2\t1 2\n"),
    "own.tsv": (partial(read_lexicon, tagset=None), b'ka\t"a, b"\t0.5\n'),
    "a.xlsx": (partial(read_lexicon, tagset=UPOS), WORKBOOK),
}
scraps = st.binary(max_size=3) | st.text('\t\n ,;"\\-=.?1a\u200b\u2003', max_size=4).map(str.encode)
damage = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), scraps), max_size=3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


@pytest.mark.parametrize("name", READERS)
@given(edits=damage, noise=st.binary(max_size=40))
def test_any_bytes_give_a_result_or_our_error(folder, name, edits, noise):
    read, data = READERS[name]
    for place, length, scrap in edits:
        at = int(place * len(data))
        data = data[:at] + scrap + data[at + length :]
    for content in (data, noise):
        (folder / name).write_bytes(content)
        tolerated = [TagsproutError] if content != READERS[name][1] else []
        with contextlib.suppress(*tolerated):
            assert read(folder / name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'<!DOCTYPE d [<!ENTITY e "mi">]>{FLEX.replace("mi", "&e;")}', "never expanded"),
        (f'<!DOCTYPE d SYSTEM "d.dtd">{FLEX.replace("mi", "&e;")}', "never expanded"),
        ("<document>" + "<a>" * 300, "deeper than the limit of 200"),
        ("\n\n<document>\n<a></b>", "line 4: The XML is broken"),
        (LIFT, "not a FLEx interlinear text"),
        (flextext(words(item("txt", "a" * 10_001))), "longer than the limit"),
    ],
    ids=["entity", "outside entity", "deep", "broken", "another kind", "long word"],
)
def test_xml_that_is_refused(folder, text, message):
    (folder / "a.flextext").write_text(text)
    with pytest.raises(TagsproutError, match=message):
        read_flex(folder / "a.flextext")
