import spacy
from spacy.tokens import Doc

from tagsprout.adapters.spacy import SpacyTagger


def test_spacy_and_a_saved_pipeline_that_outlives_the_model_file(model_path, tmp_path):
    copy = tmp_path / "copy.sprout"
    copy.write_bytes(model_path.read_bytes())
    nlp = spacy.blank("xx")
    assert isinstance(nlp.add_pipe("tagsprout", config={"model": str(copy)}), SpacyTagger)
    nlp.to_disk(tmp_path / "pipeline")
    copy.unlink()
    revived = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for pipeline in (nlp, spacy.load(tmp_path / "pipeline"), revived):
        doc, empty = pipeline.pipe(["ka  ka.", ""])
        tags = [("V", "VERB"), ("_SP", "SPACE"), ("V", "VERB"), ("STOP", "")]
        assert [(token.tag_, token.pos_) for token in doc] == tags
        assert 0 < doc[0]._.tag_confidence <= 1
        assert len(empty) == 0


def test_spacy_tags_each_sentence_as_the_library_does(model_path):
    nlp = spacy.blank("xx")
    component = nlp.add_pipe("tagsprout", config={"model": str(model_path)})
    words = ["ka", "lo", "?!", "lo", "ka", "ka"]
    for starts, cut in ((None, 3), ([True, False, False, False, True, False], 4)):
        expected = component.tagger.tag_words([words[:cut], words[cut:]]).table()
        docs = [Doc(nlp.vocab, words, sent_starts=starts) for _ in range(2)]
        for doc in component.pipe(docs):
            assert [token.tag_ for token in doc] == expected["tag"].tolist()
            assert [token._.tag_confidence for token in doc] == expected["confidence"].tolist()
