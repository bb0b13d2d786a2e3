"""One text, in every kind of file that we read.

Its tags come from a model, and its morphemes and glosses are made up from each word's spelling,
so these files serve for speed and never for accuracy.
"""

import csv
import gzip
import io
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from itertools import count, cycle, starmap
from pathlib import Path
from string import punctuation
from typing import NamedTuple

import tagsprout
from benchmarks.corpora import SHARED, real_lines
from tagsprout.formats.office.archives import pack
from tagsprout.formats.office.workbook_writer import write_workbook
from tagsprout.formats.wordlists.lift_writer import write_lift

_SENTENCES_A_FILE, _SENTENCES_A_RECORDING = 10, 100


class Sentence(NamedTuple):
    text: str
    words: list[tuple[str, str]]

    @property
    def translation(self) -> str:
        return " ".join(form for form, _ in reversed(self.words))


Sentences = Sequence[Sentence]


def sentences_of(model: Path, words: int, nltk_data: Path | None) -> list[Sentence]:
    """From NLTK's plain texts, or else from the English New Testament, repeated if need be."""
    if nltk_data:
        lines = real_lines(nltk_data)
    else:
        with gzip.open(SHARED / "corpora/scripture/English.tsv.gz", "rt", encoding="utf-8") as file:
            lines = [line.split("\t")[1].strip() for line in file][1:]
    taken, room = [], words
    for line in cycle(lines):
        taken.append(line)
        if (room := room - len(line.split())) <= 0:
            break
    output = io.BytesIO()
    (source := model.with_name("source.txt")).write_text("\n".join(taken), encoding="utf-8")
    tagsprout.tag_files(model, source, output, reading=tagsprout.ReadOptions("text"))
    found, room = [], words
    for block in output.getvalue().decode().split("\n\n")[:-1]:
        rows = [row.split("\t") for row in block.split("\n") if row[0].isdigit()]
        text = block.partition("# text = ")[2].partition("\n")[0]
        found.append(Sentence(text, [(row[1], row[3]) for row in rows]))
        if (room := room - len(rows)) <= 0:
            break
    return found


def _lines(line: Callable[[Sentence], str]) -> Callable[[Sentences], str]:
    return lambda sentences: "".join(f"{line(sentence)}\n" for sentence in sentences)


def _words(word: str) -> Callable[[Sentences], str]:
    return _lines(lambda sentence: " ".join(word.format(*pair) for pair in sentence.words))


def _rows(row: str, opening: str = "") -> Callable[[Sentences], str]:
    body = _lines(lambda s: "".join(row.format(at, *pair) for at, pair in enumerate(s.words, 1)))
    return lambda sentences: opening + body(sentences)


def _morphs(form: str, tag: str) -> list[tuple[str, str, str, str]]:
    """The kind, form, gloss and category of each."""
    stem, ending = form.lower()[:-2], form.lower()[-2:]
    if len(form) < 6:
        return [("stem", form.lower(), form.lower()[::-1], tag)]
    return [("stem", stem, stem[::-1], tag), ("suffix", f"-{ending}", ending.upper(), "sfx")]


def _flex_word(form: str, tag: str) -> Iterator[str]:
    """As FLEx writes one. A quarter of the words have no analysis, and a third no category."""

    def item(kind: str, text: str) -> str:
        language = "qaa" if kind in ("txt", "cf", "punct") else "en"
        return f'<item type="{kind}" lang="{language}">{escape(text, quote=False)}</item>'

    if not form[0].isalnum():
        yield from ("<word>", f"  {item('punct', form)}", "</word>")
        return
    guid, morphs = uuid.uuid5(uuid.NAMESPACE_OID, form + tag), _morphs(form, tag)
    yield from (f'<word guid="{guid}">', f"  {item('txt', form)}")
    if guid.int % 12 >= 3:
        yield "  <morphemes>"
        for kind, text, gloss, category in morphs:
            yield f'    <morph type="{kind}" guid="{uuid.uuid5(uuid.NAMESPACE_OID, kind)}">'
            cells = {"txt": text, "cf": text, "gls": gloss, "msa": category}
            yield from (f"      {item(*cell)}" for cell in cells.items())
            yield "    </morph>"
        yield from ("  </morphemes>", f"  {item('gls', morphs[0][2])}")
        yield from [f"  {item('pos', tag)}"] * (guid.int % 12 > 3)
    yield "</word>"


def flex(sentences: Sentences) -> str:
    lines = ['<document version="2">', "<interlinear-text>", "<paragraphs>"]
    for number, sentence in enumerate(sentences, 1):
        lines += ["<paragraph>", "<phrases>", "<phrase>"]
        lines += [f'<item type="segnum" lang="en">{number}</item>', "<words>"]
        lines += (" " * 14 + line for word in sentence.words for line in _flex_word(*word))
        lines += ["</words>", f'<item type="gls" lang="en">{escape(sentence.translation)}</item>']
        lines += ["</phrase>", "</phrases>", "</paragraph>"]
    return "\n".join([*lines, "</paragraphs>", "</interlinear-text>", "</document>"])


def elan(sentences: Sentences, glossed: bool = False) -> str:
    """Translated utterances, and if they are `glossed` their words too."""
    constraints = {"tx": "", "ft": "Association", "words": "Subdivision", "gloss": "Association"}
    tiers: dict[str, list[str]] = {name: [] for name in constraints}
    ids = (f"a{number}" for number in count(1))

    def add(tier: str, value: str, place: str) -> str:
        kind, own = "REF" if constraints[tier] else "ALIGNABLE", next(ids)
        tiers[tier].append(
            f'        <ANNOTATION>\n            <{kind}_ANNOTATION ANNOTATION_ID="{own}" {place}>\n'
            f"                <ANNOTATION_VALUE>{escape(value, quote=False)}</ANNOTATION_VALUE>\n"
            f"            </{kind}_ANNOTATION>\n        </ANNOTATION>"
        )
        return own

    for at, sentence in enumerate(sentences):
        said = add("tx", sentence.text, f'TIME_SLOT_REF1="ts{at}" TIME_SLOT_REF2="ts{at + 1}"')
        add("ft", sentence.translation, f'ANNOTATION_REF="{said}"')
        link = ""
        for form in sentence.text.split() * glossed:
            word = add("words", form, f'ANNOTATION_REF="{said}"{link}')
            add("gloss", form.lower()[::-1], f'ANNOTATION_REF="{word}"')
            link = f' PREVIOUS_ANNOTATION="{word}"'
    slot = '        <TIME_SLOT TIME_SLOT_ID="ts{0}" TIME_VALUE="{0}000"/>'.format
    lines = ['<ANNOTATION_DOCUMENT VERSION="3.0">', "<TIME_ORDER>"]
    lines += [*map(slot, range(len(sentences) + 1)), "</TIME_ORDER>"]
    for name, annotations in filter(lambda tier: tier[1], tiers.items()):
        parent = f' PARENT_REF="{"words" if name == "gloss" else "tx"}"' * (name != "tx")
        lines += [f'    <TIER LINGUISTIC_TYPE_REF="{name}"{parent} TIER_ID="{name}">']
        lines += [*annotations, "    </TIER>"]
    for name, constraint in constraints.items():
        limit = f' CONSTRAINTS="Symbolic_{constraint}"' * bool(constraint)
        lines.append(f'    <LINGUISTIC_TYPE{limit} LINGUISTIC_TYPE_ID="{name}"/>')
    return "\n".join([*lines, "</ANNOTATION_DOCUMENT>"])


def toolbox(sentences: Sentences) -> str:
    lines = ["\\_sh v3.0  400  Text"]
    for number, sentence in enumerate(sentences, 1):
        columns = [(form, form.lower(), form.lower()[::-1], tag) for form, tag in sentence.words]
        lines += ["", f"\\ref {number}"]
        for at, marker in enumerate(("tx", "mb", "ge", "ps")):
            cells = (column[at].ljust(max(map(len, column))) for column in columns)
            lines.append(f"\\{marker} {' '.join(cells)}")
        lines.append(f"\\ft {sentence.translation}")
    return "\n".join(lines)


def usfm(sentences: Sentences) -> str:
    verses = (
        f"\\c {at // 30 + 1}\n\\p\n" * (at % 30 == 0) + f"\\v {at % 30 + 1} {sentence.text}\n"
        for at, sentence in enumerate(sentences)
    )
    return "\\id MAT\n" + "".join(verses)


def docx(sentences: Sentences) -> bytes:
    body = "".join(f"<w:p><w:r><w:t>{escape(each.text)}</w:t></w:r></w:p>" for each in sentences)
    document = f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>'
    link = '<Relationship Type="/officeDocument" Target="word/document.xml"/>'
    links = f"<Relationships>{link}</Relationships>"
    return pack({"_rels/.rels": links.encode(), "word/document.xml": document.encode()})


def _table(sentences: Sentences) -> Iterable[tuple[str, str]]:
    return ((sentence.text, sentence.translation) for sentence in sentences)


def comma_separated(sentences: Sentences) -> str:
    csv.writer(text := io.StringIO()).writerows([("text", "translation"), *_table(sentences)])
    return text.getvalue()


def examples(sentences: Sentences) -> str:
    """CLDF's table of them, which is glossed word by word."""
    table = csv.writer(text := io.StringIO())
    table.writerow(["ID", "Primary_Text", "Analyzed_Word", "Gloss", "Translated_Text"])
    for number, sentence in enumerate(sentences, 1):
        words = [word.strip(punctuation) or word for word in sentence.text.lower().split()]
        cells = "\t".join(words), "\t".join(word[::-1] for word in words)
        table.writerow([number, sentence.text, *cells, sentence.translation])
    return text.getvalue()


def _entries(sentences: Sentences) -> dict[str, str]:
    return {form: tag for sentence in sentences for form, tag in sentence.words if form.isalpha()}


def _list(entry: str, opening: str = "") -> Callable[[Sentences], str]:
    return lambda sentences: opening + "".join(starmap(entry.format, _entries(sentences).items()))


def lift(sentences: Sentences) -> bytes:
    entries = {form: [tag] for form, tag in _entries(sentences).items()}
    write_lift(data := io.BytesIO(), entries, "qaa")
    return data.getvalue()


def workbook(sentences: Sentences) -> bytes:
    write_workbook(data := io.BytesIO(), "Text", ("text", "translation"), _table(sentences))
    return data.getvalue()


FILES: dict[str, Callable[[Sentences], str | bytes]] = {
    "text.txt": _lines(lambda sentence: sentence.text),
    "text.tok": _words("{0}"),
    "text.conllu": _rows("{0}\t{1}\t_\t{2}" + "\t_" * 6 + "\n"),
    "text.conllup": _rows("{0}\t{1}\t{2}\n", "# global.columns = ID FORM UPOS\n"),
    "text.conllx": _rows("{0}\t{1}\t_\t{2}\t{2}\t_\t0\t_\n"),
    "text.slash": _words("{0}/{1}"),
    "underscore.pos": _words("{0}_{1}"),
    "text.vert": _rows("{1}\t{2}\n"),
    "verses.txt": lambda sentences: "<range>\n" + FILES["text.txt"](sentences),  # type: ignore[operator]
    "text.flextext": flex,
    "text.eaf": elan,
    "glossed.eaf": lambda sentences: elan(sentences, glossed=True),
    "text.db": toolbox,
    "text.usfm": usfm,
    "text.docx": docx,
    "text.csv": comma_separated,
    "examples.csv": examples,
    "text.xlsx": workbook,
}
# The text's words, as a lexicon and as dictionaries.
LISTS: dict[str, Callable[[Sentences], str | bytes]] = {
    "words.tsv": _list("{}\t{}\n", "word\ttag\n"),
    "words.lift": lift,
    "words.db": _list("\\lx {}\n\\ps {}\n\n"),
}
FOLDERS = ("tiny", "recordings")


def write_inputs(folder: Path, sentences: Sentences) -> None:
    """Each of `FILES` and `LISTS`, and the text twice more as the many files of `FOLDERS`."""
    for name in FOLDERS:
        (folder / name).mkdir(parents=True)
    files = {name: write(sentences) for name, write in (FILES | LISTS).items()}
    for at in range(0, len(sentences), _SENTENCES_A_RECORDING):
        files[f"recordings/{at:07}.eaf"] = elan(sentences[at : at + _SENTENCES_A_RECORDING])
    for at in range(0, len(sentences), _SENTENCES_A_FILE):
        files[f"tiny/{at:07}.txt"] = FILES["text.txt"](sentences[at : at + _SENTENCES_A_FILE])
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
