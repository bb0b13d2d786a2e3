"""What to ask now, and what to say and to offer with it. The page and the terminal share these.

The background's questions lag behind the answers, so those about a word that has had a reply since
are passed over. Nothing here looks at the blind checks.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagsprout.annotate.slips import correction_odds
from tagsprout.core.arrays import Floats, Ints, normalise_rows
from tagsprout.core.labels import Source
from tagsprout.session.questions import QueuedQuestion, by_gain
from tagsprout.session.session import Queue, Session
from tagsprout.session.state import named_by, standing_tokens
from tagsprout.session.training import Offer, likeliest, spelling_guesses

EXAMPLES = 3


class SecondOffer(NamedTuple):
    offer: Offer  # The word's tags, with the new one last.
    uses: int  # That behave like it.
    examples: Ints


class BetterTags(NamedTuple):
    word: str
    tags: tuple[str, ...]
    standing: str  # Its main tag as it is.
    corrections: int
    both: tuple[str, ...]  # The word's as they are, and then the new one.


def about_word(word: int, again: bool = False) -> QueuedQuestion:
    return QueuedQuestion("word", word, 0, again=again)


def questions(
    session: Session, queue: Queue | None = None, singletons: bool | None = None
) -> Iterator[QueuedQuestion]:
    """The questions of that queue, by default the session's own, in order."""
    queue = queue or session.order
    if queue == "gain":
        yield from _by_gain(session, session.singletons if singletons is None else singletons)
        return
    yield from (about_word(int(word)) for word in session.queue(queue, singletons))
    for placed in session.answers.marks("skip") if queue == "aside" else ():
        if len(tokens := standing_tokens([placed])):
            yield _about_uses(session, placed.event.id, tokens)


def _by_gain(session: Session, singletons: bool) -> Iterator[QueuedQuestion]:
    state, counts = session.state, session.analysis.folded.counts
    words, uses, is_open = (
        session.trainer.suggestions.agenda,
        session.trainer.uses,
        state.open_words,
    )

    def stands(question: QueuedQuestion) -> bool:
        word = question.word
        if question.kind == "uses":
            return bool(state.touched[word] <= uses.position)
        if not question.again:
            return bool(is_open[word])
        # Two people's answers are for the Team view, and lines were looked at one by one.
        given = session.answers.by_word.get(_name(session, word), ())
        return state.touched[word] <= words.position and len(given) == 1 and not given[0].marks

    for question in by_gain(words.questions, uses.questions):
        if (singletons or counts[question.word] > 1) and stands(question):
            yield question


def question_behind(session: Session, event_id: str) -> QueuedQuestion | None:
    """The question about uses, or the second look, that an event was the reply to."""
    event = session.answers.by_id.get(event_id)
    if event is None or not event.asked:
        return None
    words, tokens = named_by(event, session.answers, session.analysis.folded)
    if len(words):
        return about_word(int(words[0]), again=session.state.entry(int(words[0])) is not None)
    return _about_uses(session, event_id, tokens) if len(tokens) else None


def _about_uses(session: Session, event_id: str, tokens: Ints) -> QueuedQuestion:
    event, words = session.answers.by_id[event_id], session.analysis.folded.word_ids[tokens]
    tokens = tokens[words == words[0]]  # A mend may have made another word of some.
    again = event.asked == "again" and bool(session.state.marked[tokens].all())
    return QueuedQuestion("uses", int(words[0]), 0, tokens, event.details.get("group", ""), again)


def describe(session: Session, question: QueuedQuestion) -> list[str]:
    """Why it is asked, in parts, of which the odd ones are words of the text."""
    if question.again:
        return [f"A second look: {_why_again(session, question)} Keep the tag, or give another."]
    if question.kind == "word":
        return []
    tokens, total = question.tokens, session.analysis.folded.counts[question.word]
    if len(tokens) == 1:
        return ["Which tag does it have in this one use?"]
    start, end = f"{len(tokens)} of its {total:,} uses ", ". Which tag do they have?"
    kind, _, side = question.group.partition(" ")
    sides = [each for each in ("before", "after") if side in (each, "around")]
    if kind not in ("word", "tag", "tags") or not sides:
        return [f"{start}are in like contexts{end}"]
    parts = [f"{start}come "]
    for side in sides:
        parts[-1] += " and " * (side != sides[0])
        others = session.concordance.neighbours(tokens, np.array([1 if side == "after" else -1]))[0]
        relation = "before" if side == "after" else "after"
        if others[0] < 0:
            parts[-1] += f"at the {'end' if side == 'after' else 'start'} of a sentence"
        elif kind == "word":
            parts[-1] += f"{relation} "
            parts += [_name(session, session.analysis.folded.word_ids[others[0]]), ""]
        else:
            tag = np.bincount(session.tags_of(others[others >= 0]).tags).argmax()
            parts[-1] += f"{relation} a likely {session.tagset.names[tag]}"
    parts[-1] += end
    return parts


def _why_again(session: Session, question: QueuedQuestion) -> str:
    """It names no tag of the model's, which would only invite agreement."""
    tag = offers(session, question)[0].tags[0]
    if question.kind == "uses":
        these = "this use was" if len(question.tokens) == 1 else "these uses were"
        return f"{these} tagged {tag}, which is unusual for the word here. It may well be right."
    if better := better_tags(session, question.word):
        uses = f"{better.corrections} of its uses {'were' if better.corrections > 1 else 'was'}"
        return f"it was answered {tag}, and {uses} corrected to {better.tags[0]}."
    return f"it was answered {tag}, and is used unlike other {tag} words. That may well be right."


def offers(session: Session, question: QueuedQuestion) -> list[Offer]:
    """The suggestions. A second look has only the answer that stands."""
    word, tagset, suggestions = question.word, session.tagset, session.trainer.suggestions
    if question.kind == "uses":
        chances = None if question.again else session.trainer.uses.questions.get(question)
        if chances is not None:
            return likeliest(chances, tagset)
        commonest = np.bincount(session.tags_of(question.tokens).tags).argmax()
        return [Offer("1", "as it stands", (tagset.names[commonest],))]
    if question.again and (given := session.state.entry(word)):
        return [Offer("1", "as it stands", given[0].tags)]
    chosen = likeliest(_chances(session, word), tagset)
    if _echoes_old_answer(session, word):
        return chosen
    return chosen + spelling_guesses(suggestions, _name(session, word))


def _echoes_old_answer(session: Session, word: int) -> bool:
    """Whether the suggestions learned an answer for the word, which may have been undone since."""
    suggestions, state = session.trainer.suggestions, session.state
    lags = state.touched[word] > suggestions.agenda.position
    return bool(lags and suggestions.settled[word] and not state.answered_words[word])


def _chances(session: Session, word: int) -> Floats:
    """Of a word's main tag.

    The tagger has also seen each use's gloss and context. So where it has overruled the belief
    that still stands, the chances go by the lines that it tagged.
    """
    if _echoes_old_answer(session, word):
        return session.trainer.suggestions.second_opinions[word]
    beliefs, learned = session.trainer.suggestions.beliefs[word], session.trainer.checkpoint.fitted
    tagging, uses = learned.tagging, session.concordance.uses(word)
    assert tagging.sources is not None and tagging.confidence is not None
    uses = uses[tagging.sources[uses] == Source.MODEL]
    if not len(uses) or session.state.entry(word):
        return beliefs
    tags, sure = tagging.tags[uses], tagging.confidence[uses]
    main = np.bincount(tags).argmax()
    if main == beliefs.argmax() or beliefs.argmax() != learned.beliefs[word].argmax():
        return beliefs
    doubts = np.bincount(tags, 1 - sure, len(beliefs))
    others = normalise_rows(beliefs * (1 - np.eye(len(beliefs))))
    chances = (np.bincount(tags, sure, len(beliefs)) + doubts @ others) / len(uses)
    return np.where(
        np.arange(len(chances)) == main, chances, chances.clip(max=0.99 * chances[main])
    )


def _standing_tags(session: Session, word: int) -> tuple[str, ...] | None:
    """As a person gave them, or else as guessed. One that was tagged by lines has none."""
    if any(event.marks for event in session.answers.by_word.get(_name(session, word), ())):
        return None
    given = session.state.entry(word)
    return given[0].tags if given else (session.tagset.names[_chances(session, word).argmax()],)


def second_tag(session: Session, question: QueuedQuestion) -> SecondOffer | None:
    word, agenda = question.word, session.trainer.uses
    second = agenda.second_tags.get(word)
    if question.kind != "word" or question.again or second is None:
        return None
    tags, new = _standing_tags(session, word), session.tagset.names[second.tag]
    if not tags or new in tags or session.state.touched[word] > agenda.position:
        return None
    offer = Offer("6", "second tag", (*tags, new))
    return SecondOffer(offer, len(second.tokens), second.tokens[:EXAMPLES])


def better_tags(session: Session, word: int) -> BetterTags | None:
    """The tags to offer for a word whose corrected uses suggest another main tag."""
    answers, agenda, name = (
        session.answers,
        session.trainer.suggestions.agenda,
        _name(session, word),
    )
    words, history = session.analysis.folded.word_ids, answers.history
    corrections: Counter[str] = Counter()
    unlearned, latest = np.zeros(len(session.tagset)), 0
    places: list[int] = []
    for placed in answers.marks("answer", session.concordance.uses(word)):
        if not placed.event.entries and not placed.event.asked:
            own = placed.standing & (placed.tokens >= 0) & (words[placed.tokens] == word)
            places += placed.tokens[own].tolist()
            for given in placed.tags[own].tolist():
                for tag in history.today(placed.names[given]):
                    corrections[tag] += 1
                    position = answers.positions[placed.event.id]
                    unlearned[session.tagset.ids[tag]] += position > agenda.position
                    latest = max(latest, position)
    # Whoever answered the word after the last correction has already decided.
    answered = max((answers.positions[e.id] for e in answers.by_word.get(name, ())), default=0)
    if not corrections or answered > min(latest, agenda.position):
        return None
    if not (tags := _standing_tags(session, word)):
        return None
    now = np.array([corrections[tag] for tag in session.tagset.names], float)
    read = np.count_nonzero(words[min(places) : max(places) + 1] == word, keepdims=True)
    news = correction_odds(now, read) / correction_odds(now - unlearned, read)
    best = session.tagset.names[(agenda.main_tags[word] * news).argmax()]
    if best == tags[0] or not corrections[best]:
        return None
    both = tuple(dict.fromkeys([*tags, best]))
    offered = tuple(dict.fromkeys([best, *(tags if best in tags else tags[1:])]))
    return BetterTags(name, offered, tags[0], corrections[best], both)


def _name(session: Session, word: int) -> str:
    return session.analysis.folded.vocabulary.words[word]
