"""The main job: from texts to a project with a tagged corpus, a tagger, a lexicon and a report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, Files, as_paths
from tagsprout.core.progress import Progress, silent
from tagsprout.pipeline.induction import check_namer
from tagsprout.project.adding import Treatment
from tagsprout.project.building import rebuild
from tagsprout.project.folder import Project
from tagsprout.project.manifest import Role
from tagsprout.project.own_tagset import with_own_tagset
from tagsprout.project.preparing import prepare_project
from tagsprout.project.reading import ALL_CORES, BY_EXTENSION, ReadOptions
from tagsprout.project.reading.machines import Machines


def induce(
    texts: Files,
    output: File,
    *,
    lexicon: Files | None = None,
    dictionary: Files | None = None,
    hints: Files | None = None,
    translation: Files | None = None,
    translation_language: str | None = None,
    translation_tagger: File | None = None,
    translations: bool | None = None,
    glosses: bool | None = None,
    encoder: str | None = None,
    encoder_classifier: File | None = None,
    namer: str | None = None,
    ignore_tags: bool | None = None,
    reviewed: bool | None = None,
    settings: File | None = None,
    tagset: str | None = None,
    letters: str = "",
    reading: ReadOptions | Mapping[str, Any] | None = None,
    seed: int | None = None,
    machines: Machines = ALL_CORES,
    progress: Progress = silent,
) -> Project:
    """Add files to a project, which is made if need be, and rebuild it.

    The project remembers its inputs and options. A file that is given again replaces its earlier
    version, and what is left as `None` stays as it was.

    Args:
        texts: Files or folders, in any format that Tagsprout reads. There may be none.
        output: The project folder.
        lexicon: Tables of words and their tags, which are never overruled.
        dictionary: Headwords and their categories, which also reach inflected forms.
        hints: Another tagger's output for the same text.
        translation: Translations in files of their own, matched by id, by verse or line by line.
        translation_language: The translations' language, in place of the one that their words
            suggest. "" goes back to that.
        translation_tagger: A model for translations and glosses in any other language.
        translations: Whether to use translations, as at first.
        glosses: Whether to use glosses, as at first.
        encoder: A pretrained encoder's Hugging Face name, or its folder. "" is none.
        encoder_classifier: The UPOS classifier for an encoder other than XLM-R base.
        namer: "learned", at first, or "universals".
        ignore_tags: Neither keep nor learn from the tags that these texts have.
        reviewed: A person has checked every tag in these files, the model's included.
            `False` says that they are our output with corrections, where that is in doubt.
        settings: A `settings.toml` to take the place of the project's.
        tagset: "input" takes the categories of the texts and dictionaries as the tags.
        letters: Marks and digits that are parts of words.
        reading: How to read these files, where their extensions are not enough. A mapping
            changes just the fields of `ReadOptions` that it names.
        seed: The same seed and input give the same result.
        machines: The threads or Dask workers to use.
        progress: Called with the name of each step and the share of the work that is done.
    """
    if namer is not None:
        check_namer(namer)
    if tagset not in (None, "input"):
        remedy = "Give `tagset=input`, or list your tags in a file for `settings=`."
        raise TagsproutError(f"There is no tagset called {tagset!r}.", remedy)
    given: dict[Role, Files | None] = {
        "text": texts,
        "lexicon": lexicon,
        "dictionary": dictionary,
        "hints": hints,
        "translation": translation,
        "tagger": translation_tagger,
        "classifier": encoder_classifier,
    }
    treatment = Treatment(_named_fields(reading), ignore_tags, reviewed)
    with prepare_project(
        Path(output),
        {role: as_paths(files or ()) for role, files in given.items()},
        treatment,
        settings=None if settings is None else Path(settings),
        letters=letters,
        machines=machines,
        namer=namer,
        seed=seed,
        encoder=encoder,
        translations=True if translation and translations is None else translations,
        glosses=glosses,
        translation_language="" if translation_tagger else translation_language,
    ) as (project, read):
        if tagset:
            rebuild(with_own_tagset(project), machines, progress)
        else:
            rebuild(project, machines, progress, read)
    return Project.open(output)


def _named_fields(reading: ReadOptions | Mapping[str, Any] | None) -> Mapping[str, Any]:
    """Options that are all at their defaults can only mean to go back to those."""
    if not isinstance(reading, ReadOptions):
        return reading or {}
    changed = {k: v for k, v in vars(reading).items() if v != getattr(BY_EXTENSION, k)}
    return changed or vars(reading)
