import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsprout.annotate.agreement import disputed_tokens, disputed_words, independent_judgements
from tagsprout.annotate.anchors import Anchors
from tagsprout.annotate.answers import Answers
from tagsprout.annotate.events import Event
from tagsprout.annotate.retagging import TagHistory
from tagsprout.core.corpus import Corpus
from tagsprout.core.lexicon import Entry
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.project.reading import read_string

TEXT = "The old man saw the ka:n by the river. We saw the saw near the house."


def anchors(letters="", **texts):
    orthography = Orthography(letters=letters, infer=False)
    documents = [read_string(text, orthography, name).documents[0] for name, text in texts.items()]
    return Anchors(documents, Corpus.join([document.corpus for document in documents]))


def uses(place, word):
    return np.flatnonzero(place.corpus.word_ids == place.corpus.vocabulary.ids[word])


def give(answers, words=(), tokens=(), tags=(), by="", blind=False):
    """Answer as the annotator does, or with `blind` as someone on another laptop."""
    tokens = np.array(tokens, int)
    entries = {word: Entry(tuple(tag.split())) for word, tag in dict(words).items()}
    replaces = () if blind else answers.overridden_by(entries, tokens)
    event = Event("answer", entries, answers.anchors.marks(tokens, tags), replaces, by)
    answers.extend([event])
    return event


def token_tags(answers):
    labels = answers.labels()
    return {
        token: {UPOS.names[t]: float(p) for t, p in enumerate(labels.table[row]) if p}
        for token, row in enumerate(labels.rows)
        if row >= 0
    }


@pytest.fixture
def answers():
    return Answers(anchors(a=TEXT), UPOS)


@pytest.mark.parametrize(
    "later",
    [
        {"new": "Saw it. I saw one.", "a": TEXT},
        {"renamed": TEXT},
        {"a": TEXT, "letters": ":"},
        {"a": "I saw a new start.\n\n" + TEXT.replace("old man", "woman")},
        {"renamed": "I saw a new start. " + TEXT},
        {"copy": TEXT, "a": TEXT},
    ],
)
def test_a_token_answer_finds_its_token_again(answers, later):
    event = give(answers, tokens=uses(answers.anchors, "saw")[-1:], tags=["NOUN"])
    place = anchors(**later)
    assert token_tags(Answers(place, UPOS, [event])) == {uses(place, "saw")[-1]: {"NOUN": 1}}


@pytest.mark.parametrize(
    "later", [{"a": TEXT, "letters": ":"}, {"a": "Nobody met ka there."}, {"b": "Other words."}]
)
def test_an_answer_that_no_longer_fits_is_listed_and_comes_back(later):
    first = Answers(anchors(a=TEXT.replace("ka:n", "ka: n")), UPOS)
    event = give(first, tokens=uses(first.anchors, "ka"), tags=["NOUN"])
    later = {name: text.replace("ka:n", "ka: n") for name, text in later.items()}
    changed = Answers(anchors(**later), UPOS, [event])
    assert token_tags(changed) == {}
    (misfit,) = changed.misfits(changed.anchors.corpus.vocabulary.ids)
    assert (misfit.word, misfit.tags) == ("ka", ("NOUN",))
    assert token_tags(Answers(first.anchors, UPOS, [event])) == token_tags(first)


def test_repeated_sentences_keep_their_own_answers_after_an_edit():
    first = Answers(anchors(a="Go on. Go on. Go on."), UPOS)
    event = give(first, tokens=uses(first.anchors, "on"), tags=["ADP", "ADV", "PART"])
    later = Answers(anchors(a="A long new opening line. Go on. Go on. Go on."), UPOS, [event])
    assert list(token_tags(later).values()) == [{"ADP": 1}, {"ADV": 1}, {"PART": 1}]


def test_revising_a_word_drops_its_lines_but_not_a_correction_made_apart(answers):
    first, second, third = uses(answers.anchors, "saw")
    give(answers, tokens=[third], tags=["NOUN"])
    give(answers, {"saw": "AUX"}, [first, second], ["AUX", "AUX"])
    revision = give(answers, {"saw": "VERB"})
    assert token_tags(answers) == {third: {"NOUN": 1}}
    answers.extend([Event("undo", replaces=(revision.id,))])
    assert token_tags(answers) == {first: {"AUX": 1}, second: {"AUX": 1}, third: {"NOUN": 1}}


@given(st.lists(st.tuples(st.sampled_from([0, 1, 2, "undo"]), st.integers(0, 16)), max_size=14))
def test_one_persons_latest_answer_that_was_not_undone_stands(steps):
    answers = Answers(anchors(a=TEXT), UPOS)
    kept = []
    for target, number in steps:
        tag = UPOS.names[number]
        if target != "undo":
            as_word = give(answers, {str(target): tag})
            kept += [(as_word, str(target), tag)]
            kept += [(give(answers, tokens=[target], tags=[tag]), target, tag)]
        elif kept:
            answers.extend([Event("undo", replaces=(kept.pop(number % len(kept))[0].id,))])
    latest = {target: tag for _, target, tag in kept}
    for state in (answers, Answers(answers.anchors, UPOS, answers.events)):
        found = {word: entry.tags for word, entry in state.lexicon().entries.items()}
        found |= {token: tuple(tags) for token, tags in token_tags(state).items()}
        assert found == {target: (tag,) for target, tag in latest.items()}


ACTIONS = st.sampled_from(
    ["words", "lines", "token", "apart", "skip", "note", "undo", "undo", "redo"]
)


@settings(max_examples=300)
@given(st.lists(st.tuples(ACTIONS, st.integers(0, 30), st.integers(0, 30)), max_size=20))
def test_undos_one_at_a_time_leave_what_playing_the_whole_log_does(steps):
    answers, words = Answers(anchors(a=TEXT), UPOS), ["saw", "the", "man"]

    def standing(state):
        marks = [(id, placed.standing.tolist()) for id, placed in state.placed.items()]
        ordered = list(state.counted), list(state.set_aside.items()), marks, list(state.notes)
        return *ordered, state.by_word, state.taken_back, state.looks()

    for action, a, b in steps:
        word, tag, lines = words[a % 3], UPOS.names[b % 4], uses(answers.anchors, words[a % 3])
        if action in ("words", "apart"):
            give(answers, {word: tag, words[b % 3]: tag}, blind=action == "apart")
        elif action == "lines":
            give(answers, {word: tag}, lines, [tag] * len(lines))
        elif action == "token":
            give(answers, tokens=lines[b % len(lines) :][:1], tags=[tag])
        elif action == "skip":
            answers.extend([Event("skip", {word: Entry(())})])
        elif action == "note":
            earlier = tuple(id for id, note in answers.notes.items() if word in note.entries)
            answers.extend([Event("note", {word: Entry(())}, replaces=earlier[: b % 2])])
        elif action == "undo" and (counted := list(answers.counted)):
            answers.extend([Event("undo", replaces=(counted[a % len(counted)],))])
        elif action == "redo" and (undos := list(answers.taken_back.values())):
            answers.extend([Event("redo", replaces=tuple(undos[a % len(undos)]))])
        assert standing(answers) == standing(Answers(answers.anchors, UPOS, answers.events))


def test_the_log_says_which_questions_and_second_looks_were_answered(answers):
    def reply(asked, words=(), tokens=(), tags=()):
        entries, tokens = {word: Entry((tag,)) for word, tag in words}, np.array(tokens, int)
        marks, replaces = (
            answers.anchors.marks(tokens, tags),
            answers.overridden_by(entries, tokens),
        )
        answers.extend([Event("answer", entries, marks, replaces, details={"asked": asked})])

    first, second, third = uses(answers.anchors, "saw")
    reply("uses", tokens=[first, second, third], tags=["VERB", "VERB", "NOUN"])
    numbers, again = answers.questions()
    assert numbers[first] == numbers[second] != numbers[third] >= 0 and not again.any()
    reply("again", tokens=[third], tags=["NOUN"])
    give(answers, tokens=[second], tags=["X"])
    numbers, again = answers.questions()
    assert np.flatnonzero(numbers >= 0).tolist() == [first, third]
    assert np.flatnonzero(again).tolist() == [third]

    give(answers, {"man": "VERB", "old": "NOUN", "the": "DET"})
    reply("again", [("man", "X")])
    answers.extend([Event("undo", replaces=(answers.events[-1].id,))])
    reply("again", [("man", "NOUN")])
    give(answers, {"old": "ADJ"})
    assert answers.looks() == {"man": ["VERB", "NOUN"], "old": ["ADJ", "ADJ"]}


def test_disagreement_is_a_distribution_until_it_is_settled(answers):
    for name, tag in (("a", "VERB"), ("b", "NOUN"), ("c", "VERB"), ("d", "VERB")):
        give(answers, {"saw": tag, "the": "DET"}, by=name, blind=True)
        give(answers, tokens=[1], tags=[tag], by=name, blind=True)
    assert answers.lexicon().entries["saw"] == Entry(("VERB", "NOUN"), (0.75, 0.25))
    assert token_tags(answers) == {1: {"NOUN": 0.25, "VERB": 0.75}}
    disputes = [*disputed_words(answers), *disputed_tokens(answers)]
    assert [(dispute.word, dispute.token) for dispute in disputes] == [("saw", None), ("old", 1)]

    give(answers, {"saw": "NOUN"}, by="a")
    give(answers, tokens=[1], tags=["ADJ"], by="a")
    assert answers.lexicon().entries == {"saw": Entry(("NOUN",)), "the": Entry(("DET",))}
    assert token_tags(answers) == {1: {"ADJ": 1}}
    assert independent_judgements(answers)["a"].words["saw"] == ("VERB",)


def test_old_tags_are_read_through_renames_merges_and_splits():
    changes = {"NOUN": ("N",), "PROPN": ("N",), "VERB": ("V",), "V": ("VT", "VI"), "N": ("NOUN",)}
    history = TagHistory(Tagset.of(["NOUN", "VT", "VI"]), changes)
    assert history.entry(Entry(("PROPN", "NOUN", "VERB"))) == Entry(("NOUN", "VT", "VI"))
    assert history.entry(Entry(("VERB",))) == Entry(("VT", "VI"), (0.5, 0.5))
    assert history.entry(Entry(("ADJ",))) is None
