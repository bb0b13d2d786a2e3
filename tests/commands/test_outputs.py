from tagsprout.commands.outputs import dictionary_entries
from tagsprout.core.tagset import Tag, Tagset
from tagsprout.formats.wordlists.own_names import OwnNames

TAGSET = Tagset((Tag("n", "", "NOUN"), Tag("vt", "", "VERB"), Tag("vi", "", "VERB")))


def test_a_word_that_may_be_any_kind_of_verb_gets_no_sense_for_each():
    names = OwnNames(TAGSET, [], {}, for_flex=True)
    allowed = {"wane": ("vt", "vi"), "tolu": ("n", "vt"), "sun": ("vt", "vi")}
    uses, listed = [("pira", "vt"), ("pira", "vi")], {("sun", "vi")}
    assert dictionary_entries(allowed, names, uses, listed) == {
        "wane": ["Verb"],
        "tolu": ["n", "vt"],
        "pira": ["vt", "vi"],
    }
