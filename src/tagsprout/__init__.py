"""Grow a part-of-speech tagger from raw text in any language.

Each name is imported when it is first used, so that the command line starts quickly.
`__init__.pyi` gives the same names to type checkers.
"""

import importlib

_HOMES = {
    "ClusterOptions": "project.clustering.ClusterOptions",
    "Machines": "project.machines.Machines",
    "NameOptions": "project.naming.NameOptions",
    "Plan": "project.simulation.Plan",
    "Project": "project.folder.Project",
    "ReadOptions": "project.sources.ReadOptions",
    "TagOptions": "project.tagging.TagOptions",
    "Tagged": "project.library.Tagged",
    "Tagger": "project.library.Tagger",
    "TagsproutError": "core.errors.TagsproutError",
    "TrainOptions": "project.train.TrainOptions",
    "audit": "project.audit.audit",
    "change_tagset": "project.tagsets.change_tagset",
    # `cluster` and `evaluate` are the names of subpackages.
    "cluster_words": "project.clustering.cluster",
    "cross_validate": "project.evaluation.cross_validate",
    "demo": "project.demo.demo",
    "evaluate_tags": "project.evaluation.evaluate",
    "export": "project.export.export",
    "induce": "project.induce.induce",
    "list_answers": "project.listing.list_answers",
    "load": "project.library.load",
    "merge": "project.merging.merge",
    "name_classes": "project.naming.name_classes",
    "save_model": "taggers.model.save_model",
    "simulate": "project.simulation.simulate",
    "tag_files": "project.tagging.tag_files",
    "train": "project.train.train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module, _, own_name = _HOMES[name].rpartition(".")
    return getattr(importlib.import_module(f"{__name__}.{module}"), own_name)


def __dir__() -> list[str]:
    return __all__
