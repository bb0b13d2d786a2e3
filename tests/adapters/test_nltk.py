from nltk.tag.api import TaggerI

from tagsprout.adapters.nltk import NltkTagger


def test_nltk(model_path):
    tagger = NltkTagger(model_path)
    assert isinstance(tagger, TaggerI)
    assert tagger.tag([]) == []
    assert tagger.accuracy([[("'olu", "N")], [("ka", "N")]]) == 0.5
