"""What the page shows of the texts, as JSON values."""

import difflib
from collections.abc import Iterable
from dataclasses import asdict
from itertools import islice, pairwise
from typing import Any

import numpy as np

from tagsprout.annotate.concordance import CONTEXT_WORDS, Order, loose_spelling
from tagsprout.annotate.notes import standing_notes
from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Source
from tagsprout.core.vocabulary import word_key
from tagsprout.project.mending import Stretch
from tagsprout.session import asking
from tagsprout.session.questions import QueuedQuestion
from tagsprout.session.session import Queue, Session

Json = dict[str, Any]

FIRST_LINES = 60
UPCOMING = 12
SEARCH_RESULTS = 50
EXAMPLES = 8
PAGE_TOKENS = 250
COMMON_WORDS = 5000  # Among which a variant's standard spelling is looked for.


def lines(session: Session, tokens: Ints, width: int = CONTEXT_WORDS) -> list[Json]:
    """Lines of the concordance, with their tags."""
    tagging = session.tags_of(tokens)
    return [
        blind_line(session, token, width)
        | {
            "tag": session.tagset.names[tag],
            "guess": bool(author == Source.MODEL),
            "fixed": bool(session.state.fixed[token]),
            "marked": _marked(session, token),
        }
        for token, tag, author in zip(tokens.tolist(), tagging.tags, tagging.authors, strict=True)
    ]


def blind_line(session: Session, token: int, width: int = CONTEXT_WORDS) -> Json:
    before, word, after = session.concordance.line(token, width)
    line = {"token": token, "before": before, "word": word, "after": after}
    return line | asdict(session.answers.anchors.cite(token))


def _marked(session: Session, token: int) -> list[str]:
    """The translations of the token's sentence, in parts. The odd ones are its counterparts."""
    shown = session.answers.anchors.cite(token).translation or ""
    counterparts = session.state.given.counterparts
    return counterparts.mark(token, shown) if counterparts else [shown]


def example(session: Session, word: int, tag: int | None = None) -> Json:
    """A use of the word with some text on both sides, and with that tag if any has it."""
    uses = session.concordance.uses(word)[:200]
    corpus = session.texts.corpus
    sentences = corpus.sentence_of(uses)
    room = np.minimum(uses - corpus.offsets[sentences], corpus.offsets[sentences + 1] - uses - 1)
    fits = session.trainer.checkpoint.fitted.tagging.tags[uses] == tag
    return blind_line(session, int(uses[(np.minimum(room, 4) + 5 * fits).argmax()]))


def question_view(
    session: Session,
    question: QueuedQuestion | None,
    queue: Queue | None,
    singletons: bool | None,
    order: Order,
) -> Json | None:
    """That question, or else the queue's next."""
    waiting = list(islice(asking.questions(session, queue, singletons), UPCOMING + 1))
    if not (question := question or next(iter(waiting), None)):
        return None
    word, names = question.word, session.analysis.folded.vocabulary.words
    counterparts, uses = session.state.given.counterparts, session.concordance.uses(word)
    return {
        "name": names[word],
        "count": len(uses),
        "kind": question.kind,
        "again": question.again,
        "why": asking.describe(session, question),
        "suggestions": list(map(asdict, asking.offers(session, question))),
        "likely": _likely(session, session.trainer.suggestions.beliefs[word]),
        "translations": counterparts.of_word(word) if counterparts else [],
        "upcoming": list({names[other.word]: 0 for other in waiting if other.word != word}),
        **_earlier_answer(session, word, uses),
        "basis": [event.id for event in session.answers.by_word.get(names[word], ())],
        "notes": _notes(session, [word], uses),
        "seen": session.state.position,
    } | (
        _word_view(session, question, order)
        if question.kind == "word"
        else {"group": question.group, "lines": lines(session, question.tokens)}
    )


def _word_view(session: Session, question: QueuedQuestion, order: Order) -> Json:
    word, concordance = question.word, session.concordance
    tags = session.trainer.checkpoint.fitted.tagging.tags
    tokens, groups = concordance.arrange(word, order, tags)
    samples = concordance.samples(tokens, groups)
    draft = session.drafts.get(session.analysis.folded.vocabulary.words[word])
    second = asking.second_tag(session, question)
    return {
        "tokens": tokens.tolist(),
        "groups": [
            asdict(g) | {"sample": s.tolist()} for g, s in zip(groups, samples, strict=True)
        ],
        "lines": lines(session, np.concatenate(samples) if groups else tokens[:FIRST_LINES]),
        "draft": {"tag": draft.tag, "lines": list(draft.lines.items())},
        "better": None if question.again else better_view(session, word),
        "second": second
        and {
            **asdict(second.offer),
            "count": second.uses,
            "lines": [blind_line(session, token) for token in second.examples.tolist()],
        },
    }


def better_view(session: Session, word: int) -> Json | None:
    better = asking.better_tags(session, word)
    return better and better._asdict()


def _notes(session: Session, words: Iterable[int], tokens: Ints) -> list[Json]:
    """Those on any of these words or tokens."""
    names = {session.analysis.folded.vocabulary.words[word] for word in words}
    return [
        {
            "id": note.id,
            "about": note.word if note.token is None else note.token,
            "text": note.text,
            "annotator": note.annotator,
            "own": note.annotator == session.annotator,
        }
        for note in standing_notes(session.answers)
        if (note.word in names if note.token is None else note.token in tokens)
    ]


def _likely(session: Session, beliefs: Floats) -> list[str]:
    return [session.tagset.names[tag] for tag in np.argsort(-beliefs, kind="stable")[:8]]


def _earlier_answer(session: Session, word: int, tokens: Ints) -> Json:
    given = session.state.entry(word)
    if given is None:
        return {"answer": None, "votes": [], "byToken": False, "exceptions": []}
    entry, source = given
    name = session.analysis.folded.vocabulary.words[word]
    events = session.answers.by_word.get(name, [])
    votes = [(e.annotator or session.project.name, e.entries[name].tags) for e in events]
    marked = tokens[session.state.marked[tokens] & ~session.state.fixed[tokens]]
    marks = session.answers.labels("answer", marked)
    tags = marks.table.argmax(axis=1)[marks.rows[marked]]
    others = set(tags.tolist()) - {session.tagset.ids[entry.tags[0]]}
    return {
        "answer": {
            "tags": entry.tags,
            "source": "lexicon" if source == Source.LEXICON else "answered",
        },
        "votes": votes if len(votes) > 1 else [],
        "byToken": len(marked) > 0,
        "exceptions": [(session.tagset.names[t], marked[tags == t].tolist()) for t in others],
    }


def similar_view(session: Session, name: str, tag: str, limit: int, singletons: bool) -> Json:
    """The word itself, and then those like it that have neither an answer nor a draft."""
    word = session.word_id(name)
    folded = session.analysis.folded
    others = session.similar(word, tag, singletons)
    others = others[~np.isin(others, session.queue("drafts"))]
    words = [
        {
            "name": folded.vocabulary.words[other],
            "count": int(folded.counts[other]),
            "line": example(session, other),
        }
        for other in [word, *others[: limit - 1].tolist()]
    ]
    return {"words": words, "seen": session.state.position}


def search_view(session: Session, text: str) -> list[Json]:
    found = []
    folded = session.analysis.folded
    for word in session.concordance.search(word_key(text))[:SEARCH_RESULTS]:
        given = session.state.entry(word)
        guess = session.tagset.names[session.trainer.suggestions.beliefs[word].argmax()]
        found.append(
            {
                "name": folded.vocabulary.words[word],
                "count": int(folded.counts[word]),
                "tags": given[0].tags if given else [guess],
                "given": given is not None,
            }
        )
    return found


def examples_view(session: Session) -> list[Json]:
    """For each tag, its share of the text and its commonest words: people's before the model's."""
    folded, state = session.analysis.folded, session.state
    learned = session.trainer.checkpoint.fitted
    shares = np.bincount(learned.tagging.tags, minlength=len(session.tagset)) / len(folded)
    given = state.settled_words
    beliefs = session.trainer.suggestions.beliefs
    best = beliefs.argmax(axis=1)
    ranked = np.lexsort((-(beliefs.max(axis=1) ** 2) * np.sqrt(folded.counts), ~given))
    return [
        {
            "name": name,
            "share": shares[tag],
            "words": [
                {
                    "name": folded.vocabulary.words[word],
                    "given": bool(given[word]),
                    "line": example(session, word, tag),
                }
                for word in ranked[best[ranked] == tag][:EXAMPLES].tolist()
            ],
        }
        for tag, name in enumerate(session.tagset.names)
    ]


def passage_view(session: Session, token: int) -> Json:
    """The page of running text that holds the token."""
    corpus, anchors = session.texts.corpus, session.answers.anchors
    document = int(anchors.document_of(np.array(token)))
    first, last = anchors.firsts[document : document + 2].tolist()

    def edge(page: int) -> int:
        """Pages break between sentences, unless a sentence is longer than a page."""
        cut = min(first + page * PAGE_TOKENS, last)
        start = int(corpus.offsets[corpus.offsets.searchsorted(cut, side="right") - 1])
        return start if cut - start < PAGE_TOKENS else cut

    page = (token - first) // PAGE_TOKENS
    page += edge(page + 1) <= token
    start, end = edge(page), edge(page + 1)
    tokens = np.arange(start, end)
    shown = _tokens(session, tokens)
    cuts = [0, *(np.flatnonzero(np.diff(corpus.sentence_of(tokens))) + 1).tolist(), len(tokens)]
    sentences = [
        asdict(anchors.cite(start + a))
        | {"number": number, "start": int(corpus.offsets[number]), "tokens": shown[a:b]}
        for number, (a, b) in enumerate(pairwise(cuts), int(corpus.sentence_of(tokens[0])))
    ]
    return {
        "token": token,
        "start": start,
        "end": end,
        "sentences": sentences,
        "notes": _notes(session, session.analysis.folded.word_ids[tokens].tolist(), tokens),
        "seen": session.state.position,
    }


def _tokens(session: Session, tokens: Ints) -> list[Json]:
    tagging, folded = session.tags_of(tokens), session.analysis.folded
    assert tagging.sources is not None and tagging.confidence is not None
    beliefs = session.trainer.suggestions.beliefs
    return [
        {
            "token": token,
            "text": session.concordance.corpus.words(token, token + 1)[0],
            "standard": session.texts.corpus.words(token, token + 1)[0],
            "mended": _is_mended(session, token),
            "word": folded.words(token, token + 1)[0],
            "tag": session.tagset.names[tagging.tags[at]],
            "source": Source(tagging.sources[at]).label,
            "guess": bool(tagging.authors[at] == Source.MODEL),
            "confidence": float(tagging.confidence[at]),
            "likely": _likely(session, beliefs[folded.word_ids[token]]),
            "gloss": session.answers.anchors.cite(token).gloss,
            "marked": _marked(session, token),
        }
        for at, token in enumerate(tokens.tolist())
    ]


def _is_mended(session: Session, token: int) -> bool:
    read, origins = session.texts.unmended, session.texts.origins
    if read is None or origins is None:
        return False
    origin = int(origins[token])
    return read.corpus.words(origin, origin + 1) != session.texts.corpus.words(token, token + 1)


def mending_view(session: Session, token: int) -> Json:
    """The token as it is written, alone and with each neighbour, and the words spelled like it."""
    texts, folded = session.texts, session.analysis.folded

    def view(first: int, last: int) -> Json:
        stretch = Stretch.behind(texts, first, last)
        return {
            "tokens": stretch.tokens,
            "form": stretch.form,
            "words": stretch.words,
            "first": first,
            "last": last,
            "uses": stretch.uses(texts),
        }

    def beside(first: int, last: int) -> Json | None:
        try:
            return view(first, last)
        except TagsproutError:  # It would cross the sentence's edge.
            return None

    own = Stretch.behind(texts, token, token)
    start, end = own.mended.start, own.mended.stop
    word, names = folded.words(token, token + 1)[0], folded.vocabulary.words
    common = (names[at] for at in np.argsort(-folded.counts)[:COMMON_WORDS].tolist())
    by_loose = {loose_spelling(name): name for name in reversed([*common]) if name != word}
    alike = difflib.get_close_matches(loose_spelling(word), by_loose, 6)
    return {
        "own": view(token, token),
        "previous": beside(start - 1, token),
        "next": beside(token, end),
        "alike": [by_loose[spelling] for spelling in alike],
    }
