"""What is known about a text's tags from outside the text, with one module for each source."""

from tagsprout.evidence.answers import AnswerSource
from tagsprout.evidence.base import EvidenceSource
from tagsprout.evidence.dictionary import DictionarySource
from tagsprout.evidence.encoder import EncoderSource
from tagsprout.evidence.glosses import GlossSource
from tagsprout.evidence.hints import HintSource
from tagsprout.evidence.input_tags import InputTagSource
from tagsprout.evidence.lexicon import LexiconSource
from tagsprout.evidence.translations import TranslationSource

SOURCES: tuple[type[EvidenceSource], ...] = (
    AnswerSource,
    InputTagSource,
    LexiconSource,
    TranslationSource,
    GlossSource,
    EncoderSource,
    HintSource,
    DictionarySource,
)
