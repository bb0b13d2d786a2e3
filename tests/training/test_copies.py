import random

from training.grammars import synthetic_language
from training.treebanks import Sentence, Treebank, may_ship


def sentence(*rows):
    return Sentence(
        "", [[n, w, w, tag, "_", "_", head, rel, "_", "_"] for n, w, tag, head, rel in rows]
    )


def test_a_multiword_token_takes_the_tag_of_its_longest_word():
    rows = [
        ("1-2", "del", "_", "_", "_"),
        ("1", "d", "ADP", "0", "_"),
        ("2", "el", "DET", "0", "_"),
    ]
    assert sentence(*rows).surface_tokens() == [("del", "DET")]


def test_synthetic_languages_vary_the_order_and_keep_phrases_and_tags():
    source = sentence(
        ("1", "cats", "NOUN", "2", "nsubj"),
        ("2", "eat", "VERB", "0", "root"),
        ("3", "small", "ADJ", "4", "amod"),
        ("4", "fish", "NOUN", "2", "obj"),
    )
    orders = set()
    for seed in range(60):
        [tree] = synthetic_language([source], random.Random(seed))
        forms = [word.lemma for word in tree]
        assert sorted((word.lemma, word.tag) for word in tree) == sorted(source.words())
        assert abs(forms.index("small") - forms.index("fish")) == 1
        orders.add("".join({"cats": "S", "eat": "V", "fish": "O"}.get(form, "") for form in forms))
    assert {"SOV", "SVO", "VSO"} <= orders


def test_some_synthetic_languages_mutate_a_noun_after_a_preposition():
    alone = sentence(("1", "pont", "NOUN", "0", "root"), ("2", "mawr", "ADJ", "1", "amod"))
    governed = sentence(("1", "ar", "ADP", "2", "case"), ("2", "pont", "NOUN", "0", "root"))
    languages = (synthetic_language([alone, governed], random.Random(seed)) for seed in range(1000))
    nouns = [[word.form for t in trees for word in t if word.tag == "NOUN"] for trees in languages]
    assert ["pont", "mont"] in nouns


def test_some_synthetic_languages_tell_long_sentences_a_clause_at_a_time():
    rows = [("1", "came", "VERB", "0", "root")]
    rows += [(str(n), "saw", "VERB", "1", "conj") for n in range(2, 14)]
    languages = [synthetic_language([sentence(*rows)], random.Random(seed)) for seed in range(20)]
    assert min(map(len, languages)) == 1
    assert max(map(len, languages)) > 6
    for tree in max(languages, key=len):
        assert [word.tag for word in tree if word.head == 0] == ["VERB"]


def test_only_licences_that_allow_sharing_alike_are_trained_on():
    licences = ["CC BY-SA 4.0", "CC BY 4.0", "", "LGPL-LR", "CC BY-NC-SA 4.0"]
    allowed = [may_ship(Treebank("", None, "", 0, licence)) for licence in licences]
    assert allowed == [True, True, True, False, False]
