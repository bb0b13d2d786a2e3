"""Shortens the first `induce`: a second process compiles the tagger while this one analyses.

Numba compiles one kernel at a time in a process, so threads would not help. The two share only
its cache, and whatever is not there in time is compiled here as usual.
"""

import gc
import io
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def compiling_ahead(threads: int | None = None) -> Iterator[None]:
    from tagsprout.core.kernels import awaits_compiling
    from tagsprout.core.parallel import thread_count
    from tagsprout.taggers.crf.descent import descend

    if thread_count(threads) == 1 or not awaits_compiling(descend):
        yield
        return
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as second:
        try:
            yield
        finally:
            second.kill()


def rehearse() -> None:
    """The last steps of `induce`, on two words."""
    import numpy as np

    from tagsprout.core.corpus import Corpus
    from tagsprout.core.document import Document
    from tagsprout.core.labels import Labels
    from tagsprout.formats.conllu import write_conllu
    from tagsprout.taggers import DEFAULT_METHOD
    from tagsprout.taggers.model import Model
    from tagsprout.taggers.tagger import Training

    corpus = Corpus.from_tagged([[("a", "X"), ("b", "NOUN")]])
    labels = Labels.hard(corpus)
    model = Model(Training(from_beliefs=True, threads=1).fit(DEFAULT_METHOD, corpus, labels))
    tagging = model.tag(corpus, details=True, allowed=labels)
    document = Document("text", "text", "a b", corpus, np.array([[0, 1], [2, 3]], np.int32))
    write_conllu(io.BytesIO(), [document], tagging, details=True)


if __name__ == "__main__":
    gc.disable()
    rehearse()
