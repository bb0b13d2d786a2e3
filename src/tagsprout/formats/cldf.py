"""Finds the text in a CLDF dataset (Forkel et al. 2018): the table of examples.

The metadata only says which table that is. The table is then read like any spreadsheet.
"""

import json
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.decoding import read_text


class CldfDataset(NamedTuple):
    metadata: Path
    tables: list[Path]
    examples: list[Path]

    def texts(self) -> list[Path]:
        if not self.examples:
            remedy = "Give a table of words to `lexicon=` or `dictionary=` by its own name."
            raise TagsproutError("This CLDF dataset has no examples.", remedy, self.metadata)
        for table in self.examples:
            if not table.is_file() or not table.resolve().is_relative_to(self._folder):
                cause = f"Its table of examples, {table.name}, is not in its folder."
                raise TagsproutError(cause, "Unzip it, or give the table itself.", self.metadata)
        return self.examples

    @property
    def _folder(self) -> Path:
        return self.metadata.parent.resolve()


def read_dataset(path: Path) -> CldfDataset | None:
    """`None` for any file that is not CLDF's metadata."""
    if not path.name.endswith("metadata.json") or not path.is_file():
        return None
    try:
        metadata = json.loads(read_text(path, "utf-8"))
        kinds = {path.parent / t["url"]: t.get("dc:conformsTo", "") for t in metadata["tables"]}
        examples = [table for table, kind in kinds.items() if kind.endswith("#ExampleTable")]
        is_cldf = "cldf.clld.org" in metadata["dc:conformsTo"]
    except (TagsproutError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return CldfDataset(path, list(kinds), examples) if is_cldf else None


def without_other_tables(files: Collection[Path]) -> list[Path]:
    """Of a folder's files, all but a dataset's metadata and its tables of languages or forms."""
    datasets = list(filter(None, map(read_dataset, files)))
    # One folder may have a dictionary's metadata beside a corpus's.
    wanted = [each for each in datasets if each.examples] or datasets
    texts = {table for each in wanted for table in each.texts()}
    others = {file for each in datasets for file in (each.metadata, *each.tables)} - texts
    return [file for file in files if file not in others]
