"""CoNLL-U, the format of Universal Dependencies. A file comes back with only its tags changed."""

from tagsprout.formats.conllu.reader import read_conllu
from tagsprout.formats.conllu.writer import (
    conllu_bytes,
    conllu_together,
    ranked_bytes,
    write_conllu,
)

__all__ = ["conllu_bytes", "conllu_together", "ranked_bytes", "read_conllu", "write_conllu"]
