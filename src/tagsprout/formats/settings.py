"""`settings.toml`, with comments for the linguist who edits it."""

import difflib
import re
import tomllib
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO, get_args

import tomli_w

from tagsprout.core.errors import TagsproutError
from tagsprout.core.settings import CaseFolding, LineBreaks, Orthography, Settings, TagColumn
from tagsprout.core.tagset import MAX_TAGS, UPOS, Tag, Tagset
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
_CHOICES = {"case_folding": CaseFolding, "line_breaks": LineBreaks, "column": TagColumn}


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
    return Settings() if path is None else _SettingsFile(path).settings()


class _SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = read_text(path)

    def settings(self) -> Settings:
        given = self._parse()
        tagset = self._tagset(given.pop("tagset")) if "tagset" in given else UPOS
        values = _values(Settings())
        for key, value in given.items():
            if key not in values:
                nearest = difflib.get_close_matches(key, [*values, "tagset"], 1, 0)[0]
                raise self._error(key, f"There is no setting {key!r}.", f"Did you mean {nearest}?")
            values[key] = self._checked(key, value, values[key])
        facts, column = values.pop("facts"), values.pop("column")
        values["letters"] = "".join(values["letters"].split())
        values["sentence_ends"] = "".join(values["sentence_ends"].split())
        return Settings(Orthography(**values), tagset, facts, column)

    def _parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            cause, _, place = str(error).partition(" (at ")
            line = re.search(r"\d+", place)
            remedy = 'Write each setting once, as name = "value", with straight quotes.'
            raise TagsproutError(
                f"This is not valid TOML: {cause}.", remedy, self.path, line and int(line[0])
            ) from error

    def _checked(self, key: str, value: Any, default: Any) -> Any:
        if key in _CHOICES:
            choices = get_args(_CHOICES[key])
            if str(value).lower() in choices:
                return value.lower()
            wanted = " or ".join(f'"{choice}"' for choice in choices)
        elif isinstance(default, tuple):
            if isinstance(value, list) and all(isinstance(v, str) and v.strip() for v in value):
                return tuple(item.strip() for item in value)
            wanted = 'a list, as in ["one", "two"]'
        elif type(value) is type(default):
            return value
        else:
            wanted = "true or false" if isinstance(default, bool) else "text in double quotes"
        raise self._error(key, f"{key} cannot be {value!r:.60}.", f"Give {wanted}.")

    def _tagset(self, table: Any) -> Tagset:
        if isinstance(table, list) and all(isinstance(name, str) for name in table):
            table = {name: {} for name in table}
        if not isinstance(table, dict) or not 0 < len(table) <= MAX_TAGS:
            cause = f"A tagset must have 1 to {MAX_TAGS:,} tags."
            raise self._error("tagset", cause, 'Under [tagset], write lines such as N = "Noun".')
        return Tagset(tuple(self._tag(name, entry) for name, entry in table.items()))

    def _tag(self, name: str, entry: Any) -> Tag:
        if name in _COMMENTS and not isinstance(entry, dict):
            raise self._error(name, f"{name} is among the tags.", "Move it above [tagset].")
        if name == "_" or name.split() != [name] or "\0" in name:
            raise self._error(name, f"{name!r} cannot be a tag.", "Use a name without spaces.")
        known = Tagset.of([name]).tags[0]
        fields = {"description": known.description, "upos": known.upos or ""}
        given = entry if isinstance(entry, dict) else {"description": entry}
        if given.keys() - fields.keys() or not all(isinstance(v, str) for v in given.values()):
            remedy = f'Write {name} = {{ description = "...", upos = "NOUN" }}.'
            raise self._error(name, "A tag has only a description and a upos, as text.", remedy)
        fields |= given
        upos = UPOS.match(fields["upos"])
        if fields["upos"] and upos is None:
            remedy = f"Did you mean {UPOS.nearest(fields['upos'])}?"
            raise self._error(name, f"{fields['upos']!r} is not a universal tag.", remedy)
        return Tag(name, fields["description"], upos)

    def _error(self, key: str, cause: str, remedy: str) -> TagsproutError:
        found = re.search(rf"""(?m)^[ \t]*\[?["']?{re.escape(key)}["']?[ \t]*[=\]]""", self.text)
        line = found and self.text.count("\n", 0, found.start()) + 1
        return TagsproutError(cause, remedy, self.path, line)
