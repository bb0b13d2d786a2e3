"""`settings.toml`, with comments for the linguist who edits it."""

import difflib
import io
import re
from contextlib import suppress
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

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write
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
_QUOTED = "with straight quotes"
_FORMS = {
    "letters": f'"7a", {_QUOTED}',
    "case_folding": f'"turkic", {_QUOTED}',
    "sentence_ends": f'"|", {_QUOTED}',
    "clitics": f'["=ka", "wa+"], {_QUOTED} round each',
    "abbreviations": f'["Dr.", "etc."], {_QUOTED} round each',
    "line_breaks": f'"end", {_QUOTED}',
    "infer": "false or infer = true, in small letters",
    "facts": f'["SOV", "postpositions"], {_QUOTED} round each',
    "column": f'"xpos", {_QUOTED}',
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


def save_settings(path: Path, settings: Settings, like: Path | None) -> None:
    """Write the file `like`, with its comments and layout, changed to say `settings`."""
    fresh = io.BytesIO()
    write_settings(fresh, settings)
    text = fresh.getvalue().decode()
    if like is not None and like.exists():
        old = read_text(like)
        edited = _edited(old, read_settings(like), settings)
        with suppress(TagsproutError):  # TOML has layouts in which tags cannot keep their order.
            text = edited if _parse(edited, like) == settings else text
        kept = _comments(text)
        text += "".join(f"\n{comment}\n" for comment in _comments(old) if comment not in kept)
    with atomic_write(path) as file:
        file.write(text.encode())


def _comments(text: str) -> list[str]:
    found = re.findall(r""""(?:\\.|[^"\\\n])*"|'[^'\n]*'|(#.*)""", text)
    return [comment.strip() for comment in found if comment]


def _edited(text: str, old: Settings, new: Settings) -> str:
    import tomlkit

    document, before = tomlkit.parse(text.rstrip("\n") + "\n"), _values(old)
    document.update({key: value for key, value in _values(new).items() if value != before[key]})
    if old.tagset == new.tagset:
        return tomlkit.dumps(document)
    # Each line of the table stays, and new tags take the places and remarks of those that went.
    table, waiting = document.get("tagset"), list(new.tagset.tags)
    lines = ["[tagset]\n"]
    for key, item in table.value.body if isinstance(table, tomlkit.items.Table) else ():
        if key is None:
            lines.append(item.as_string())
            continue
        remark = f"{item.trivia.comment_ws}{item.trivia.comment}\n"
        if key.key in new.tagset:
            while waiting and (tag := waiting.pop(0)).name != key.key:
                lines.append(f"{_tag_line(tag)}\n")
            same = tag in old.tagset.tags and not isinstance(item, tomlkit.items.Table)
            lines.append(
                (f"{key.as_string()}{key.sep}{item.as_string()}" if same else _tag_line(tag))
                + remark
            )
        elif waiting and waiting[0].name not in old.tagset:
            lines.append(_tag_line(waiting.pop(0)) + remark)
        else:
            lines.append(remark.lstrip())
    document.pop("tagset", None)
    lines += [f"{_tag_line(tag)}\n" for tag in waiting]
    return f"{tomlkit.dumps(document).rstrip()}\n\n{''.join(lines)}".lstrip()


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
    return Settings() if path is None else _parse(read_text(path), path)


def _parse(text: str, path: Path) -> Settings:
    file = TomlFile(text, path, _FORMS)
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
