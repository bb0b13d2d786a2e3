"""What a text's own statistics make clear about its orthography."""

from tagsprout.core.settings import Orthography


def infer_orthography(text: str, given: Orthography) -> Orthography:
    return given
