"""Task files, and the streams that they name."""

import gzip
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from newsfilterd.api import ConfigError, Document, Item
from newsfilterd.text.analysis import analyse

MAX_LINE = 20_000_000
_PROBLEMS_SHOWN = 10

Protocol = Literal["adaptive", "tracking"]


@dataclass(frozen=True)
class Topic:
    name: str
    seeds: Sequence[str]
    relevant: frozenset[str]
    kind: str = ""


@dataclass(frozen=True)
class Tasks:
    protocol: Protocol
    documents: Sequence[Document]
    """The whole stream, with positions from 1. Each was analysed on its own."""
    start: int
    """How many documents come before the first one to decide."""
    topics: Sequence[Topic]


class _Line(Struct):
    id: str | int
    title: str | None = None
    text: str | None = None
    source: str | None = None
    author: str | None = None
    language: str | None = None


class _TopicEntry(Struct):
    name: str
    seeds: list[str | int]
    relevant: list[str | int]
    kind: str = ""


class _TaskFile(Struct):
    stream: str
    start: Annotated[int, Meta(ge=0)]
    topics: Annotated[list[_TopicEntry], Meta(min_length=1)]
    protocol: Protocol = "adaptive"


def load_tasks(path: Path) -> Tasks:
    try:
        file = msgspec.json.decode(path.read_bytes().removeprefix(BOM_UTF8), type=_TaskFile)
    except OSError as error:
        raise ConfigError(f"{path}: cannot read the task file: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: not a valid task file: {error}") from error
    stream = path.parent / file.stream
    if not stream.is_file():
        raise ConfigError(
            f"{path}: stream: {stream} is missing; give its path relative to the task file"
        )
    tasks = Tasks(
        file.protocol,
        [analyse(item, position) for position, item in enumerate(read_stream(stream), 1)],
        file.start,
        [
            Topic(
                t.name,
                list(dict.fromkeys(map(str, t.seeds))),
                frozenset(map(str, t.relevant)),
                t.kind,
            )
            for t in file.topics
        ],
    )
    if problems := [f"{path}: {problem}" for problem in _problems(tasks)]:
        if len(problems) > _PROBLEMS_SHOWN:
            problems[_PROBLEMS_SHOWN:] = [f"and {len(problems) - _PROBLEMS_SHOWN} more"]
        raise ConfigError(*problems)
    return tasks


def read_stream(path: Path) -> Iterator[Item]:
    """Yield the items of a JSON lines file, which may be gzipped."""
    decoder = msgspec.json.Decoder(_Line)
    first_seen: dict[str, int] = {}
    for number, content in _lines(path):
        place = f"{path}, line {number}"
        try:
            line = decoder.decode(content)
        except (ValueError, RecursionError) as error:
            raise ConfigError(f"{place}: not a valid item: {error}") from error
        if line.title is None and line.text is None:
            raise ConfigError(f"{place}: the item needs a title or a text")
        if (earlier := first_seen.setdefault(str(line.id), number)) != number:
            raise ConfigError(f"{place}: id {line.id!r} is already used on line {earlier}")
        yield Item(
            id=str(line.id),
            title=line.title or "",
            text=line.text or "",
            source=line.source or "",
            author=line.author or "",
            language=line.language or "",
        )


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    number = 0
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            while line := file.readline(MAX_LINE):
                number += 1
                if len(line) == MAX_LINE:
                    raise ConfigError(f"{path}, line {number}: over {MAX_LINE:,} bytes; shorten it")
                if content := line.removeprefix(BOM_UTF8).strip():
                    yield number, content
    except (OSError, EOFError, zlib.error) as error:
        raise ConfigError(f"{path}, line {number + 1}: cannot read the stream: {error}") from error


def _problems(tasks: Tasks) -> Iterator[str]:
    if tasks.start >= len(tasks.documents):
        yield f"start: {tasks.start} leaves none of the {len(tasks.documents)} items to decide"
        return
    positions = {document.id: document.position for document in tasks.documents}
    names: set[str] = set()
    owners: dict[str, str] = {}
    for index, topic in enumerate(tasks.topics):
        place = f"topics[{index}] ({topic.name})"
        if topic.name in names:
            yield f"{place}: another topic has this name"
        names.add(topic.name)
        for key, ids in ("seeds", topic.seeds), ("relevant", sorted(topic.relevant)):
            for id in ids:
                if id not in positions:
                    yield f"{place}: {key}: id {id!r} is not in the stream"
                elif (positions[id] <= tasks.start) != (key == "seeds"):
                    side = "before `start`" if key == "seeds" else "from `start` on"
                    yield f"{place}: {key}: id {id!r} must be an item {side}"
                elif (
                    tasks.protocol == "tracking" and owners.setdefault(id, topic.name) != topic.name
                ):
                    yield f"{place}: {key}: id {id!r} is also in {owners[id]}; keep it in one topic"
