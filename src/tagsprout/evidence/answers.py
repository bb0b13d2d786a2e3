"""A speaker's answers about words and tokens. The blind checks are never evidence."""

from collections.abc import Iterator

from tagsprout.annotate.answers import Answers
from tagsprout.core.labels import Source
from tagsprout.core.progress import Progress
from tagsprout.evidence.base import Evidence, EvidenceSource
from tagsprout.naming.analysis import Analysis

ANSWERED = (Source.WORD_ANSWER, Source.TOKEN_ANSWER)


class AnswerSource(EvidenceSource):
    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        yield from answer_evidence(self.inputs.answers)


def answer_evidence(answers: Answers) -> tuple[Evidence, Evidence]:
    """Those about words, and those about tokens."""
    words = Evidence(Source.WORD_ANSWER, words=answers.lexicon())
    if not answers.placed:
        return words, Evidence(Source.TOKEN_ANSWER)
    tokens, questions = answers.labels(), answers.questions()[0]
    return words, Evidence(Source.TOKEN_ANSWER, tokens=tokens, questions=questions)
