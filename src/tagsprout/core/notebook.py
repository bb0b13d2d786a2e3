"""Results as tables in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice

SHOWN_ROWS = 200


def html_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """For `_repr_html_`. Every cell is text, and a long table is cut short."""
    shown = list(islice(rows, SHOWN_ROWS + 1))
    body = "".join(_row("td", row) for row in shown[:SHOWN_ROWS])
    caption = f"<caption>The first {SHOWN_ROWS} rows</caption>" * (len(shown) > SHOWN_ROWS)
    # The classes keep Jupyter from reading `$` as the start of a formula.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore">{caption}'
        f"<thead>{_row('th', header)}</thead><tbody>{body}</tbody></table>"
    )


def _row(element: str, cells: Sequence[object]) -> str:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    return f"<tr>{''.join(f'<{element}><bdi>{escape(t)}</bdi></{element}>' for t in texts)}</tr>"
