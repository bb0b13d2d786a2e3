"""Small FLEx, ELAN and Toolbox files, and ways to look at what is read from them."""

from itertools import pairwise
from xml.sax.saxutils import escape

import numpy as np
from hypothesis import strategies as st

from tagsprout.core.document import Prose
from tagsprout.core.labels import Tagging
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS
from tagsprout.formats.fieldwork.tagged import TaggedDocument
from tagsprout.formats.table import FORMATS
from tagsprout.segment.sentences import split_text

forms = st.text("aeiŋɔ́ʔ&<'كक𞤀", min_size=1, max_size=7).map(lambda form: f"k{form}")
categorised_sentences = st.lists(
    st.lists(st.tuples(forms, st.sampled_from(["n", "vt", "postp"])), min_size=1, max_size=4),
    min_size=1,
    max_size=3,
)


def pairs(document):
    """Each sentence's words, as the offsets find them in the text, with their categories."""
    names = [*document.corpus.tagset.names, None]
    words = [document.text[start:end] for start, end in document.spans]
    tokens = list(zip(words, (names[tag] for tag in document.corpus.tags), strict=True))
    return [tokens[start:end] for start, end in pairwise(document.corpus.offsets)]


def shown(document):
    return [
        " ".join(f"{word}/{tag}" if tag else word for word, tag in sentence)
        for sentence in pairs(document)
    ]


def utterances(prose):
    return [prose.text[start:end] for start, end in prose.utterances]


def translated(source):
    """The first translation of each sentence or utterance that has one."""
    return {at: each[0].text for at, each in source.annotations.translations.items()}


def tagged(source, tag="NOUN", answered=()):
    """Every token with one tag, which is a guess except on the `answered` tokens."""
    document = split_text(source, Orthography()) if isinstance(source, Prose) else source
    tags = np.full(len(document.corpus), UPOS.ids[tag], np.int16)
    return TaggedDocument(document, Tagging(UPOS, tags), ~np.isin(np.arange(len(tags)), answered))


def only_adds_lines(before, after):
    remaining = iter(after.splitlines())
    return all(line in remaining for line in before.splitlines())


def flextext(*phrases):
    body = "".join(f"<phrase>{phrase}</phrase>" for phrase in phrases)
    return (
        '<document version="2"><interlinear-text><paragraphs><paragraph>'
        f"<phrases>{body}</phrases></paragraph></paragraphs></interlinear-text></document>"
    )


def item(kind, text, status=""):
    status = status and f' analysisStatus="{status}"'
    return f'<item type="{kind}" lang="xx"{status}>{escape(text)}</item>'


def words(*contents):
    return f"<words>{''.join(f'<word>{content}</word>' for content in contents)}</words>"


def eaf(*tiers):
    """A tier is (name, parent, constraint, annotations). An annotation is (id, where, value),
    and is placed by its parent's id or by a pair of times."""
    slots, body, types = [], [], []
    for name, parent, constraint, annotations in tiers:
        above = f' PARENT_REF="{parent}"' if parent else ""
        body.append(f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="type{len(types)}"{above}>')
        limit = f' CONSTRAINTS="{constraint}"' if constraint else ""
        types.append(f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="type{len(types)}"{limit}/>')
        last = {}
        for own, where, value in annotations:
            if isinstance(where, str):
                kind, place = "REF_ANNOTATION", f'ANNOTATION_REF="{where}"'
                place += f' PREVIOUS_ANNOTATION="{last[where]}"' if where in last else ""
                last[where] = own
            else:
                kind = "ALIGNABLE_ANNOTATION"
                place = f'TIME_SLOT_REF1="ts{len(slots)}" TIME_SLOT_REF2="ts{len(slots) + 1}"'
                for time in where:
                    at = "" if time is None else f' TIME_VALUE="{time}"'
                    slots.append(f'<TIME_SLOT TIME_SLOT_ID="ts{len(slots)}"{at}/>')
            body.append(
                f'<ANNOTATION><{kind} ANNOTATION_ID="{own}" {place}>'
                f"<ANNOTATION_VALUE>{escape(value)}</ANNOTATION_VALUE></{kind}></ANNOTATION>"
            )
        body.append("</TIER>")
    head = (
        '<ANNOTATION_DOCUMENT VERSION="3.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        'xsi:noNamespaceSchemaLocation="EAFv3.0.xsd">\n<HEADER/>\n<TIME_ORDER>'
    )
    return "\n".join([head, *slots, "</TIME_ORDER>", *body, *types, "</ANNOTATION_DOCUMENT>"])


def _whole(format):
    return lambda *arguments: b"".join(FORMATS[format].write_back(*arguments))


write_elan, write_flex, write_toolbox = map(_whole, ("elan", "flex", "toolbox"))
