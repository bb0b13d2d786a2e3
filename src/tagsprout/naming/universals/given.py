"""Seeing another namer's beliefs, which are over UPOS, in terms of the universals' categories."""

import numpy as np

from tagsprout.core.arrays import Floats, normalise_rows, softmax
from tagsprout.naming.universals.cues import Measured
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.orders import Named, observe
from tagsprout.naming.universals.scoring import Scorer, compete

POOLING_POWER = 3


def pooled(classes: Membership, beliefs: Floats) -> Floats:
    """Each class's mean belief over its tokens. A class with none has the text's mean."""
    overall = classes.corpus.counts @ beliefs / len(classes.rows)
    return normalise_rows(classes.uses.T @ beliefs + 1e-9 * overall)


def pooled_whole(classes: Membership, beliefs: Floats) -> Floats:
    """Whole parts of speech say more than their words do, since no two of them are alike."""
    typical = classes.uses.T @ np.log(beliefs + 1e-3) / np.maximum(classes.sizes, 1)[:, None]
    possible = pooled(classes, beliefs) > 0
    return compete(softmax(POOLING_POWER * typical) * possible, np.eye(beliefs.shape[1]))


def informed_scorer(typology: Typology, measured: Measured, posterior: Floats) -> Scorer:
    """A scorer that takes the classes' tags as given, and picks only among a tag's categories."""
    universals = typology.universals
    to_upos = universals.to_upos
    language = typology.language(observe(universals, measured))
    evenly = posterior @ normalise_rows(to_upos.T)
    within = within_tags(Scorer(universals, measured, language, evenly))
    return Scorer(universals, measured, language, posterior @ to_upos.T * within)


def within_tags(scorer: Scorer) -> Floats:
    """Each class's probability of each category, given that category's tag."""
    within = np.zeros(scorer.scores.shape)
    for members in scorer.universals.to_upos.T > 0:
        if members.any():
            within[:, members] = softmax(scorer.scores[:, members])
    return within


def name_tokens(scorer: Scorer, beliefs: Floats) -> Named:
    """Each token's word, and each word's belief in a tag shared out among its categories."""
    classes, to_upos = scorer.measured.classes, scorer.universals.to_upos
    within = np.vstack([within_tags(scorer), to_upos @ (1 / np.maximum(to_upos.sum(axis=0), 1))])
    return Named(classes.corpus.word_ids, beliefs @ to_upos.T * within[classes.main_class])
