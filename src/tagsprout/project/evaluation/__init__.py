"""`evaluate`: predicted tags or classes against gold tags."""

from tagsprout.project.evaluation.scoring import Evaluation, cross_validate, evaluate

__all__ = ["Evaluation", "cross_validate", "evaluate"]
