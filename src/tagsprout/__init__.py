"""Grow a part-of-speech tagger from raw text in any language.

Each name is imported when it is first used, so that the command line starts quickly.
`__init__.pyi` gives the same names to type checkers.
"""

import importlib

_HOMES = {
    "ClusterOptions": "commands.cluster.ClusterOptions",
    "Machines": "project.reading.machines.Machines",
    "NameOptions": "commands.name.NameOptions",
    "Plan": "commands.simulate.Plan",
    "Project": "project.folder.Project",
    "ReadOptions": "project.reading.sources.ReadOptions",
    "TagOptions": "commands.tag.TagOptions",
    "Tagged": "commands.library.Tagged",
    "Tagger": "commands.library.Tagger",
    "TagsproutError": "core.errors.TagsproutError",
    "TrainOptions": "project.train.TrainOptions",
    "audit": "commands.audit.audit",
    "change_tagset": "project.tagsets.change_tagset",
    # `cluster` and `evaluate` are the names of subpackages.
    "cluster_words": "commands.cluster.cluster",
    "cross_validate": "commands.evaluate.cross_validate",
    "demo": "commands.demo.demo",
    "evaluate_tags": "commands.evaluate.evaluate",
    "export": "commands.export.export",
    "induce": "commands.induce.induce",
    "list_answers": "project.listing.list_answers",
    "load": "commands.library.load",
    "merge": "project.merging.merge",
    "name_classes": "commands.name.name_classes",
    "save_model": "taggers.model.save_model",
    "simulate": "commands.simulate.simulate",
    "tag_files": "commands.tag.tag_files",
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
