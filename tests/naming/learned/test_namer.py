import numpy as np
import pytest

from tagsprout.commands.demo import demo_text
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import UPOS
from tagsprout.naming import learned
from tagsprout.naming.learned import SHIPPED_WEIGHTS, context_fit, pass_messages
from tagsprout.naming.learned.graph import RELATIONS, word_graph
from tagsprout.pipeline.induction import analyse
from tagsprout.project.reading import read_string


@pytest.fixture(scope="module")
def analysis():
    return analyse(read_string(demo_text()[:100_000].lower()).corpus)


def agreement(analysis, tags):
    return np.mean(analysis.beliefs.argmax(axis=1)[analysis.folded.word_ids] == tags)


def test_the_weights_fit_in_two_megabytes():
    assert SHIPPED_WEIGHTS.stat().st_size < 2_000_000


def test_another_script_gets_nearly_the_same_names(analysis):
    cyrillic = {ord("a") + n: ord("а") + n for n in range(26)}
    sentences = ([w.translate(cyrillic) for w in s] for s in analysis.corpus.sentences())
    other = analyse(Corpus.from_words(sentences))
    assert agreement(analysis, other.beliefs.argmax(axis=1)[other.folded.word_ids]) > 0.88


def test_a_long_text_read_in_passages_gets_much_the_same_names(analysis, monkeypatch):
    monkeypatch.setattr(learned, "LONGEST_TEXT", 5000)
    monkeypatch.setattr(learned, "PASSAGE", 5000)
    monkeypatch.setattr(learned, "MOST_PASSAGES", 2)
    sampled = analyse(analysis.corpus)
    assert len(sampled.learned.passages) == 2
    assert np.allclose(sampled.beliefs.sum(axis=1), 1, atol=1e-4)
    assert agreement(analysis, sampled.beliefs.argmax(axis=1)[sampled.folded.word_ids]) > 0.75


def test_a_word_receives_the_mean_of_the_words_before_and_after_it():
    small = analyse(Corpus.from_words([["a", "b", "c"], ["c", "b"]]))
    graph = word_graph(small.folded, [run.of_word for run in small.clusterings], small.morphology)
    received = pass_messages(
        graph.adjacency, np.repeat(np.array([[2], [10], [100]], np.float32), RELATIONS, axis=1)
    )
    assert received[:, 0].tolist() == [0, 51, 5]
    assert received[:, 1].tolist() == [10, 50, 5]


def test_a_word_is_told_whether_the_rest_of_its_sentence_has_a_verb():
    small = analyse(Corpus.from_words([["a", "b"], ["c", "d", ",", "e"]]))
    graph = word_graph(small.folded, [run.of_word for run in small.clusterings], small.morphology)
    tags = [UPOS.ids[tag] for tag in ("NOUN", "NOUN", "NOUN", "VERB", "PUNCT", "NOUN")]
    given = np.eye(len(UPOS), dtype=np.float32)[tags]
    _, in_sentence, in_phrase = np.hsplit(context_fit(graph, given, given) / 2, 3)
    assert in_sentence[:, UPOS.ids["VERB"]] == pytest.approx([1, 1, 0.05, 1, 0.05, 0.05], abs=1e-4)
    assert in_phrase[:, UPOS.ids["VERB"]] == pytest.approx([1, 1, 0.05, 1, 1, 1], abs=1e-4)
