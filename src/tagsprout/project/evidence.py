"""Everything that is known about a text's tags from outside the text."""

from dataclasses import dataclass, field

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.dictionary import Coverage
from tagsprout.core.labels import Labels, Source
from tagsprout.core.lexicon import MINOR_TAG, Lexicon
from tagsprout.core.opinions import Opinions
from tagsprout.project.analysis import Analysis


@dataclass(frozen=True, eq=False)
class Evidence:
    """Tags are those of the settings. The first five are from people, and never overruled."""

    lexicon: Lexicon = field(default_factory=Lexicon)
    word_answers: Lexicon = field(default_factory=Lexicon)  # About folded words.
    input_labels: Labels | None = None
    token_answers: Labels | None = None
    checks: Labels | None = None  # The blind sample, which is never trained on.
    dictionary: Lexicon = field(default_factory=Lexicon)  # About folded words.
    coverage: Coverage | None = None  # How much of the text the dictionary reaches.
    opinions: tuple[Opinions, ...] = ()
    vectors: Floats | None = None  # An encoder's, for each folded word.

    @property
    def is_empty(self) -> bool:
        layers = (self.input_labels, self.token_answers)
        tagged = any(layer is not None and (layer.rows >= 0).any() for layer in layers)
        return not (tagged or self.lexicon or self.word_answers or self.dictionary or self.opinions)

    def by_people(self, analysis: Analysis) -> tuple[Labels, Ints]:
        """The weightiest thing that a person has said about each token, and its `Source`."""
        tagset, orthography = analysis.settings.tagset, analysis.settings.orthography
        lexicon = self.lexicon.rows(analysis.corpus, orthography)
        answers = self.word_answers.rows(analysis.folded, orthography)
        layers = {
            Source.LEXICON: Labels(tagset, self.lexicon.table(tagset, MINOR_TAG), lexicon),
            Source.WORD_ANSWER: Labels(tagset, self.word_answers.table(tagset, MINOR_TAG), answers),
            Source.INPUT: self.input_labels,
            Source.TOKEN_ANSWER: self.token_answers,
        }
        labels = Labels.missing(tagset, len(analysis.corpus))
        sources = np.full(len(analysis.corpus), Source.MODEL, np.int8)
        for source, layer in layers.items():
            if layer is not None and (layer.rows >= 0).any():
                labels = layer.over(labels)
                sources[layer.rows >= 0] = source
        return labels, sources
