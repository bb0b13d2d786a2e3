import gzip
import io
import subprocess
import sys

import numpy as np
import pytest

from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.tagset import UPOS, Tag, Tagset
from tagsprout.formats import pieces
from tagsprout.formats.conllu import write_conllu
from tagsprout.project.reading import ReadOptions, read_string, read_texts

HARMLESS = {
    *("columns-format-minimal", "empty-sentence", "extra-empty-line", "misplaced-comment-end"),
    *("missing-final-line", "mwt-nonempty-field", "non-unix-newline", "pseudo-empty-line"),
    *("seemingly-empty-line", "unicode-normalization"),
}


def row(id, form, tag="_", misc="_"):
    return f"{id}\t{form}\t_\t{tag}\t_\t_\t_\t_\t_\t{misc}\n"


def awkward(tag, misc="Gloss=x"):
    return (
        "# checked twice\n# text =mi ka\n# checked twice\n#\n"
        + row("1-2", "del", misc="SpaceAfter=No")
        + row(1, "de", tag, misc)
        + row(2, "el", tag)
        + row("2.1", "gone", "VERB")
        + row("2.2", "_")
        + row(3, "_", tag)
        + row(4, "#", tag)
        + row(5, "ba na", tag)
        + "\n"
    )


def written(texts, tagging=None, **options):
    stream = io.BytesIO()
    tagging = tagging or Tagging(texts.corpus.tagset, texts.corpus.tags)
    write_conllu(stream, texts.documents, tagging, **options)
    return stream.getvalue().decode()


def nouns(texts):
    size = len(texts.corpus)
    sources = np.full(size, Source.LEXICON, np.int8)
    return Tagging(UPOS, np.full(size, UPOS.ids["NOUN"], np.int16), np.full(size, 0.934), sources)


def test_only_words_are_read_and_only_their_tags_change():
    texts = read_string(awkward("_"), format="conllu")
    assert list(texts.corpus.sentences()) == [["de", "el", "_", "#", "ba na"]]
    assert (len(texts.corpus.tagset), set(texts.corpus.tags)) == (0, {-1})
    assert texts.documents[0].sentence_text(0) == "del_ # ba na"
    assert written(texts, nouns(texts)) == awkward("NOUN")


def test_details_join_misc_and_replace_earlier_ones():
    texts = read_string(awkward("X", "TagSource=Model|Gloss=x|TagConfidence=0.10"), format="conllu")
    lines = written(texts, nouns(texts), details=True).splitlines(keepends=True)
    details = "TagSource=Lexicon|TagConfidence=0.93"
    assert lines[4:9] == [
        f"# upos_checks = {'jGq' * 5}\n",
        row("1-2", "del", misc="SpaceAfter=No"),
        row(1, "de", "NOUN", f"Gloss=x|{details}"),
        row(2, "el", "NOUN", details),
        row("2.1", "gone", "VERB"),
    ]


def test_raw_text_gets_new_rows():
    texts = read_string("mi\u200e  be\u0301\nsu.")
    assert written(texts, nouns(texts)) == (
        "# sent_id = text-1\n# text = mi bé su.\n# upos_checks = jGqjGqjGqjGq\n"
        + row(1, "mi", "NOUN")
        + row(2, "bé", "NOUN")
        + row(3, "su", "NOUN", "SpaceAfter=No")
        + row(4, ".", "NOUN")
        + "\n"
    )


def test_the_text_keeps_its_word_dividers():
    assert "# text = ልጁ፡መጣ፡ እሷ፡፡\n" in written(read_string("ልጁ፡መጣ፡ እሷ፡፡"))


def test_xpos_is_read_and_written(tmp_path):
    tagging = Tagging(Tagset((Tag("N", upos="NOUN"),)), np.zeros(1, np.int16))
    path = tmp_path / "a.conllu"
    path.write_text(written(read_string("mi"), tagging, column="xpos"), encoding="utf-8")
    assert read_texts([path]).corpus.tagset.names == ("NOUN",)
    assert read_texts([path], ReadOptions(column="xpos")).corpus.tagset.names == ("N",)


def test_pieces_leave_no_seams(monkeypatch):
    both = read_string("mi ka su. " * 205), read_string(awkward("X") * 9, format="conllu")
    whole = [written(texts, nouns(texts), details=True) for texts in both]
    monkeypatch.setattr(pieces, "_PIECE_TOKENS", 7)
    assert [written(texts, nouns(texts), details=True) for texts in both] == whole
    ids = [line for line in whole[0].splitlines() if "sent_id" in line]
    assert ids == [f"# sent_id = text-{number}" for number in range(1, 206)]


def test_joined_files_lose_their_byte_order_marks_and_are_closed():
    texts = read_string(row(1, "mi") + "\n\ufeff" + row(1, "ka").rstrip(), format="conllu")
    assert written(texts) == row(1, "mi") + "\n" + row(1, "ka") + "\n"


def test_real_files_come_back_as_the_same_bytes(shared):
    valid = [p for p in (shared / "samples/conllu/valid").iterdir() if p.stat().st_size]
    for path in [*valid, *(shared / "corpora/ud/English-EWT").glob("*dev*")]:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert written(read_texts([path])).encode() == data


def test_slips_load_and_broken_structure_is_placed(shared):
    for path in (shared / "samples/conllu/invalid-level1").iterdir():
        if path.stem in HARMLESS:
            assert len(read_texts([path]).corpus)
        else:
            with pytest.raises(TagsproutError, match=rf"{path.name}, line \d+: "):
                read_texts([path])


def test_the_official_validator_accepts_raw_text_in_any_script(shared, tmp_path):
    texts = read_texts([shared / "samples" / "udhr"])
    path = tmp_path / "udhr.conllu"
    path.write_bytes(written(texts, nouns(texts), details=True).encode())
    command = [sys.executable, "-m", "udtools.cli", "--lang", "ud", "--level", "1", str(path)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert "PASSED" in done.stderr, done.stderr
