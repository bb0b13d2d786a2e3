import numpy as np
import pytest

from tagsprout.core.annotations import Annotations, Morpheme
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.glosses import gloss_evidence, glosses_of
from tagsprout.evidence.glosses.parsing import abbreviations, parse_glosses
from tagsprout.evidence.metalanguages import shipped


@pytest.mark.parametrize(
    ("gloss", "lexical", "grammatical"),
    [
        ("sing-PST.3SG", "sing", "PST 3 SG"),
        ("be_there\\AOR", "be there", "AOR"),
        ("3SG.POSSmother", "mother", "3 SG POSS"),
        ("table.top", "table top", ""),
        ("I", "I", ""),
        ("=LOC", "", "LOC"),
        ("sister[of a man]", "sister", ""),
    ],
)
def test_a_gloss_is_cut_into_its_parts(gloss, lexical, grammatical):
    (parsed,) = parse_glosses([gloss], shipped("en").counts)
    assert (" ".join(parsed.lexical), " ".join(parsed.grammatical)) == (lexical, grammatical)


def test_a_corpus_may_write_its_abbreviations_in_small_letters():
    glosses = ["river-gen.poss.3sg", "3Sing.Aor", "top", "man-top", "go-ptcp"]
    parsed = parse_glosses(glosses, shipped("en").counts)
    assert [each.lexical for each in parsed] == [("river",), (), ("top",), ("man",), ("go",)]


def test_every_abbreviation_gives_distributions_over_upos():
    for grammeme in abbreviations().values():
        assert np.allclose([grammeme.alone.sum(), grammeme.host.sum()], 1)


def best_tags(*texts):
    corpus = Corpus.from_words([[f"w{at}" for at in range(sum(map(len, texts)))]])
    tokens = iter(range(len(corpus)))
    found = gloss_evidence(corpus, [{next(tokens): gloss for gloss in text} for text in texts])
    labels = found.weak_labels.labels
    return [UPOS.names[tag] for tag in labels.table.argmax(axis=1)[labels.rows]]


def test_each_text_is_read_in_its_own_language():
    english = {"work-PST": "VERB", "work-GEN": "NOUN", "be.red": "VERB", "three": "NUM"}
    english |= {"1SG": "PRON", "3SG.FUT": "AUX", "=LOC": "ADP", "DEF.M.ACC": "DET"}
    french = {"manger": "VERB", "maison": "NOUN", "dans": "ADP", "petit": "ADJ", "trois": "NUM"}
    assert best_tags(english, french) == [*english.values(), *french.values()]


def test_abbreviations_count_in_a_language_that_we_do_not_know():
    assert best_tags(["laufen-PST", "Hund-GEN", "2PL"]) == ["VERB", "NOUN", "PRON"]


def test_the_glosses_of_morphemes_come_before_that_of_the_word():
    morphemes = {0: (Morpheme("ka", "go"), Morpheme("-mi", "PST")), 1: (Morpheme("su"),)}
    found = Annotations(glosses={0: "he went", 1: "dog", 2: "***"}, morphemes=morphemes)
    assert glosses_of(found) == {0: "go-PST", 1: "dog"}
