"""The zip container of `.xlsx` and `.docx` files."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.decoding import read_bytes

MAX_UNPACKED_BYTES = 500_000_000


@contextmanager
def open_archive(path: Path, kind: str) -> Iterator[io.BytesIO]:
    """The file's bytes, if they unpack to a bounded size. `kind` is the extension expected."""
    data = io.BytesIO(read_bytes(path))
    try:
        # `zipfile` never unpacks more than a member's stated size.
        with zipfile.ZipFile(data) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_UNPACKED_BYTES:
            raise TagsproutError(
                f"This file unpacks to {size:,} bytes, and the limit is {MAX_UNPACKED_BYTES:,}.",
                "Remove its pictures, or split it into several files.",
                path,
            )
        yield data
    except (TagsproutError, MemoryError):
        raise
    except Exception as error:  # On damage, zipfile and openpyxl raise a dozen unrelated types.
        raise TagsproutError(
            f"This is not a readable {kind} file.",
            f"Open it in the program that made it, and save it as {kind} with no password.",
            path,
        ) from error


def pack(members: Mapping[str, bytes]) -> bytes:
    """An archive with every member dated alike, so that it depends on its content alone."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=3)
    return output.getvalue()
