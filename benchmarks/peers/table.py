"""Prints each result as a row of a Markdown table, as soon as it is known."""

from benchmarks.measure import Cost

HEADER = """\
| Work | newsfilterd: wall s / CPU s / MB | Compared with | Its cost | Ratio of each |
|---|---|---|---|---|"""


def row(work: str, ours: Cost, other: str = "", theirs: Cost | None = None) -> None:
    ratios = " / ".join(f"{a / b:.2f}" for a, b in zip(ours, theirs, strict=True)) if theirs else ""
    print(f"| {work} | {_cell(ours)} | {other} | {_cell(theirs)} | {ratios} |", flush=True)


def note(work: str, result: str) -> None:
    print(f"| {work} | {result} | | | |", flush=True)


def _cell(cost: Cost | None) -> str:
    return f"{cost.wall:.2f} / {cost.cpu:.2f} / {cost.megabytes:.0f}" if cost else ""
