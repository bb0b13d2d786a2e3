"""Taggers that share one contract and one model format.

A new tagger is its package and an entry in `METHODS`. The entries name their code and do not
import it, so that the command line's help loads no NumPy, and a model loads only its own tagger.
"""

from typing import NamedTuple


class Method(NamedTuple):
    """`tagger` is a `BaseTagger`, and `fit` takes a corpus, its labels and a `Training`."""

    tagger: str
    fit: str
    options: tuple[str, ...] = ()  # Those of `train`'s options that only some methods take.
    uses_classes: bool = False  # Whether word classes and affixes are worth finding for it.


METHODS = {
    "crf": Method("crf:CrfTagger", "crf_training:fit", ("epochs", "encoder"), uses_classes=True),
    "hmm": Method("hmm:HmmTagger", "hmm:train_hmm", ("epochs", "order", "encoder")),
    "brill": Method("brill:BrillTagger", "brill:fit", ("max_rules", "rules")),
    "baseline": Method("baseline:BaselineTagger", "baseline:train_baseline"),
}
DEFAULT_METHOD = "crf"
COLUMNS = ("lemma", "feats", "xpos")  # What a model may learn besides its tags.
