from tagsprout.core.annotations import Morpheme, Translation
from tagsprout.core.document import Document
from tagsprout.project.reading import read_string, read_texts

SENTENCE = """# newdoc id = Dogs
# sent_id = d-1
# speaker_id = A
# sent_timecode = 0, 1025
# text = kina bola
# text_en = The dogs see.
# text[spa]= Los perros ven.
# text_orig = kina  bola
# text[a29] = no
1\tkina\tki\tNOUN\t_\t_\t_\t_\t_\tGE=dog|MGloss=dog-PL|MSeg=ki-na
2\tbola\t_\tVERB\t_\t_\t_\t_\t_\tGloss=see|GE=look

"""


def test_conllu_comments_and_misc():
    document = read_string(SENTENCE * 2, format="conllu").documents[0]
    assert document.titles == {0: "Dogs", 1: "Dogs"}
    assert (document.references[1], document.speakers[1]) == ("d-1", "A")
    assert document.times[0] == (0, 1025)
    assert document.translations[1] == (("The dogs see.", "en"), ("Los perros ven.", "spa"))
    assert document.glosses == {0: "dog", 1: "see", 2: "dog", 3: "see"}
    assert document.lemmas == {0: "ki", 2: "ki"}
    assert document.morphemes[2] == (Morpheme("ki", "dog"), Morpheme("na", "PL"))


def test_joining_passages_keeps_their_annotations():
    part = read_string(SENTENCE, format="conllu").documents[0]
    whole = read_string(SENTENCE * 2, format="conllu").documents[0]
    assert Document.join([part, part]).annotations == whole.annotations
    assert Document.join([part, part.with_annotations()]).annotations == whole.annotations


def test_flex_says_everything(shared):
    document = read_texts([shared / "cases" / "own-categories.flextext"]).documents[0]
    assert document.titles == {0: "Dog story", 1: "Second story"}
    assert (document.references, document.speakers) == ({0: "7"}, {0: "A"})
    assert document.times == {0: (0, 900)}
    assert document.translations == {0: (Translation("The dog sees.", "en"),)}
    assert (document.glosses, document.lemmas) == ({0: "dog", 1: "see"}, {1: "bol"})
    assert document.morphemes == {1: (Morpheme("bola", "see", "vt", "bol", "stem"),)}
