"""Arguments as they must be typed, for the commands that our messages suggest."""

import re
import shlex
import sys
from os import PathLike


def quoted(text: str) -> str:
    """In double quotes where they will do, since cmd.exe takes single ones for part of the text."""
    if sys.platform == "win32":
        # Backslashes are special only before a quote. Doubling one keeps cmd.exe inside the quotes.
        return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'
    return shlex.quote(text) if set(text) & set('!$`"\\') else f'"{text}"'


def argument(path: str | PathLike[str]) -> str:
    """Quoted only if it has to be."""
    plain = r"[\w./:\\-]+" if sys.platform == "win32" else r"[\w./:-]+"
    return str(path) if re.fullmatch(plain, str(path)) else quoted(str(path))
