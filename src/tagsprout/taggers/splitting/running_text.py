"""Splits running text into tokens and sentences as a treebank does, starting from the rules'."""

from dataclasses import dataclass
from typing import Self

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import Vocabulary
from tagsprout.taggers.choosing.windows import WordTypes, read_habits
from tagsprout.taggers.crf.features import KnownWords
from tagsprout.taggers.splitting.cutter import Cutter
from tagsprout.taggers.splitting.sentences import RuledSentences, SentenceEnder
from tagsprout.taggers.splitting.tokens import RuledText, recut
from tagsprout.taggers.tagger import Parts


@dataclass(frozen=True, eq=False)
class TextSplitter:
    """A `segment.sentences.Reviser`. A part is `None` where the rules were right in training."""

    orthography: Orthography
    habits: KnownWords
    cutter: Cutter | None
    ender: SentenceEnder | None

    def revise_tokens(self, codes: Ints, spans: Ints, gaps: Ints) -> tuple[Ints, Ints]:
        if self.cutter is None:
            return spans, gaps
        return recut(self.cutter, RuledText(codes, spans, gaps), self.orthography)

    def revise_ends(
        self, vocabulary: Vocabulary, ids: Ints, spaced: Bools, fixed: Bools, ends: Bools
    ) -> Bools:
        if self.ender is None:
            return ends
        types = WordTypes(vocabulary.words, self.habits, self.orthography)
        return self.ender.ends(RuledSentences(types, ids, spaced, fixed, ends))

    def to_parts(self) -> Parts:
        return Parts(self.habits.arrays(), {}).joined(cutter=self.cutter, ender=self.ender)

    @classmethod
    def from_parts(cls, parts: Parts, orthography: Orthography) -> Self:
        cutter, ender = parts.optional("cutter", Cutter), parts.optional("ender", SentenceEnder)
        return cls(orthography, read_habits(parts), cutter, ender)
