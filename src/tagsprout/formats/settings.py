"""`settings.toml`, with comments for the linguist who edits it."""

import difflib
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal, get_origin, get_type_hints

import tomli_w
from pydantic import (
    BaseModel,
    BeforeValidator,
    PlainValidator,
    StrictBool,
    StringConstraints,
    create_model,
)

from tagsprout.core.settings import Orthography, Settings
from tagsprout.core.tagset import MAX_TAGS, UPOS, Tag, Tagset
from tagsprout.core.toml import Mistake, TomlFile
from tagsprout.formats.decoding import read_text

_COMMENTS = {
    "letters": """Marks and digits that your orthography uses as letters, as in "':7".""",
    "case_folding": """How capitals become lower case: "default", "turkic" (I is ı, İ is i), or
"none" where capitals are different letters.""",
    "sentence_ends": """Marks that end a sentence, besides . ! ? and their kin in other scripts.""",
    "clitics": """Clitics to split off their hosts, as in ["l'", "'s", "=ka"]. Where a clitic has
no mark on its host's side, put + there: ["wa+", "+que"].""",
    "abbreviations": """Words whose full stop belongs to them, as in ["Dr.", "etc."].""",
    "line_breaks": """Use "end" if every line ends a sentence, "wrap" for wrapped text,
or "auto".""",
    "infer": """Whether to add to the settings above what the text makes clear. The report lists
what was added; to refuse some of it, set this to false and copy the rest here.""",
    "facts": """What you know of the language, as in ["SOV", "postpositions", "no articles"].""",
    "column": """The CoNLL-U column that the tags go in: "upos" or "xpos".""",
}
_TAGSET_COMMENT = """The tags are Universal Dependencies' unless you list your own, at the end.
A tag with a `upos` starts from what the text says about that universal tag.
[tagset]
N = { description = "Noun", upos = "NOUN" }
IDEO = { description = "Ideophone" }"""


def write_settings(stream: BinaryIO, settings: Settings) -> None:
    values = _values(settings)
    blocks = [_comment(text) + _pair(key, values[key]) for key, text in _COMMENTS.items()]
    blocks.append(_comment(_TAGSET_COMMENT).rstrip())
    if settings.tagset != UPOS:
        blocks.append("\n".join(["[tagset]", *map(_tag_line, settings.tagset.tags)]))
    stream.write(("\n\n".join(blocks) + "\n").encode())


def _values(settings: Settings) -> dict[str, Any]:
    return {**asdict(settings.orthography), "facts": settings.facts, "column": settings.column}


def _comment(text: str) -> str:
    return "".join(f"# {line}\n" for line in text.split("\n"))


def _pair(key: str, value: object) -> str:
    return tomli_w.dumps({key: value}).rstrip("\n")


def _tag_line(tag: Tag) -> str:
    parts = [_pair("description", tag.description)]
    if tag.upos or tag.name in UPOS:
        parts.append(_pair("upos", tag.upos or ""))
    return _pair(tag.name, 0).removesuffix("0") + "{ " + ", ".join(parts) + " }"


def read_settings(path: Path | None) -> Settings:
    """The defaults, for `None`."""
    if path is None:
        return Settings()
    file = TomlFile(read_text(path), path)
    for key in file.data:
        if key not in (known := _schema().model_fields):
            remedy = f"Did you mean {difflib.get_close_matches(key, known, 1, 0)[0]}?"
            raise file.error([key], f"There is no setting {key!r}.", remedy)
    given = file.validate(_schema())
    values = {key: getattr(given, key) for key in file.data}
    for key in values.keys() & {"letters", "sentence_ends"}:
        values[key] = "".join(values[key].split())
    spelling = {key: values.pop(key) for key in values.keys() & get_type_hints(Orthography)}
    return Settings(Orthography(**spelling), **values)


@cache
def _schema() -> type[BaseModel]:
    """The file has the fields of `Orthography` and `Settings` side by side, each optional."""
    as_typed: dict[Any, Any] = {
        bool: StrictBool,
        tuple[str, ...]: tuple[
            Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], ...
        ],
        Tagset: Annotated[Any, PlainValidator(_tagset)],
    }
    any_case = BeforeValidator(lambda choice: str(choice).lower())
    fields: dict[str, Any] = {
        name: (
            Annotated[kind, any_case] if get_origin(kind) is Literal else as_typed.get(kind, kind),
            None,
        )
        for name, kind in (get_type_hints(Orthography) | get_type_hints(Settings)).items()
        if kind is not Orthography
    }
    return create_model("SettingsFile", **fields)


def _tagset(table: Any) -> Tagset:
    if isinstance(table, list) and all(isinstance(name, str) for name in table):
        table = {name: {} for name in table}
    if not isinstance(table, dict) or not 0 < len(table) <= MAX_TAGS:
        cause = f"A tagset must have 1 to {MAX_TAGS:,} tags."
        raise Mistake(cause, 'Under [tagset], write lines such as N = "Noun".')
    return Tagset(tuple(_tag(name, entry) for name, entry in table.items()))


def _tag(name: str, entry: Any) -> Tag:
    if name in _COMMENTS and not isinstance(entry, dict):
        raise Mistake(f"{name} is among the tags.", "Move it above [tagset].", name)
    if name == "_" or name.split() != [name] or "\0" in name:
        raise Mistake(f"{name!r} cannot be a tag.", "Use a name without spaces.", name)
    known = Tagset.of([name]).tags[0]
    fields = {"description": known.description, "upos": known.upos or ""}
    given = entry if isinstance(entry, dict) else {"description": entry}
    if given.keys() - fields.keys() or not all(isinstance(v, str) for v in given.values()):
        remedy = f'Write {name} = {{ description = "...", upos = "NOUN" }}.'
        raise Mistake("A tag has only a description and a upos, as text.", remedy, name)
    fields |= given
    upos = UPOS.match(fields["upos"])
    if fields["upos"] and upos is None:
        remedy = f"Did you mean {UPOS.nearest(fields['upos'])}?"
        raise Mistake(f"{fields['upos']!r} is not a universal tag.", remedy, name)
    return Tag(name, fields["description"], upos)
