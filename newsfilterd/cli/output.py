"""Tables, JSON and progress. Data goes to standard output, progress to standard error."""

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], *, shrink: Sequence[str] = ()
) -> None:
    """On a terminal, the columns named in `shrink` are cut so that the table fits."""
    from tabulate import tabulate

    rows = list(rows)
    cells = [[_cell(value) for value in row] for row in rows]
    if sys.stdout.isatty() and shrink:
        _fit(headers, cells, [headers.index(name) for name in shrink])
    numeric = [any(isinstance(v, int | float) for v in col) for col in zip(*rows, strict=True)]
    align = ["right" if is_number else "left" for is_number in numeric]
    click.echo(tabulate(cells, headers, disable_numparse=True, colalign=align))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else str(value)


def _fit(headers: Sequence[str], cells: list[list[str]], columns: Sequence[int]) -> None:
    padded = [f"{header}  " for header in headers]
    widths = [max(map(len, column)) for column in zip(padded, *cells, strict=True)]
    for _ in range(sum(widths) + 2 * (len(widths) - 1) - shutil.get_terminal_size().columns):
        widest = max(columns, key=widths.__getitem__)
        widths[widest] = max(widths[widest] - 1, 12)
    for row in cells:
        for index in columns:
            if len(row[index]) > widths[index]:
                row[index] = row[index][: widths[index] - 1] + "…"


def print_json(value: Any) -> None:
    from msgspec import json

    click.echo(json.format(json.encode(value)))


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar by so many steps. It shows only on a terminal."""
    hidden = not sys.stderr.isatty() or total == 0
    with click.progressbar(
        length=total, label=label, file=sys.stderr, hidden=hidden, show_pos=True
    ) as bar:
        yield bar.update
