"""Checks one TOML table against an `Options` class."""

import difflib
import math
import os
import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec.structs import FieldInfo

from newsfilterd.api import Account, Duration, Options, Secret

T = TypeVar("T", bound=Options)

_SECRET_FORMS: dict[str, Literal["value", "file", "env", "command"]] = {
    "": "value",
    "_file": "file",
    "_env": "env",
    "_command": "command",
}
_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_TYPE_WORDS = {
    "`str`": "text in quotes",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`array`": "a list in [brackets]",
    "`object`": "a table",
}


class Backlog(float):
    """A `Duration`, or "all" (infinite), or "none" (zero)."""


class TableReader:
    """Collects mistakes in `problems`, so that the user sees them all in one go."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.accounts: dict[str, Account] = {}
        self.problems: list[str] = []

    def complain(self, where: str, problem: str) -> None:
        self.problems.append(f"{where}: {problem}" if where else problem)

    def read(
        self, cls: type[T], table: Mapping[str, Any], where: str, others: Iterable[str] = ()
    ) -> T | None:
        """Return None if a value is wrong. `others` are the keys that someone else reads."""
        before = len(self.problems)
        known, values = list(others), {}
        for field in _fields(cls):
            name = field.encode_name
            secret = Secret in (field.type, *get_args(field.type))
            keys = [name + suffix for suffix in _SECRET_FORMS] if secret else [name]
            known += keys
            given = [key for key in keys if key in table]
            if len(given) > 1:
                self.complain(where, f"keep only one of {' and '.join(given)}")
            elif given:
                key = given[0]
                form = key.removeprefix(name) if secret else None
                values[field.name] = self._value(table[key], field, join(where, key), form)
            elif field.required:
                self.complain(join(where, name), "missing; add it")
        wrong = len(self.problems) > before
        for key in table:
            if key == "feeds" and key not in known:
                self.complain(join(where, key), "move it to the top, above the first [heading]")
            elif key not in known:
                self.complain(join(where, key), f"unknown key; {suggest(key, known)}")
        try:
            return None if wrong else cls(**values)
        except (TypeError, ValueError) as error:
            self.complain(where, str(error))
            return None

    def _value(self, value: Any, field: FieldInfo, where: str, secret_form: str | None) -> Any:
        try:
            if secret_form is None:
                value = spelled_as_in(_choices(field.type), value)
                return msgspec.convert(value, field.type, dec_hook=self._special)
            form = _SECRET_FORMS[secret_form]
            return Secret(msgspec.convert(value, str), form, key=where, directory=self.directory)
        except msgspec.ValidationError as error:
            self.complain(where, _in_plain_words(error, value, field.type))
            return None

    def _special(self, cls: type, value: Any) -> Any:
        if not isinstance(value, str):
            example = ', such as "30m" or "3d"' if issubclass(cls, float) else ""
            raise TypeError(f"expected text in quotes{example}")
        if cls is Path:
            return self.path(value)
        if cls is Account:
            if value not in self.accounts:
                raise ValueError(f"there is no [accounts.{value}]; {suggest(value, self.accounts)}")
            return self.accounts[value]
        if cls is Backlog:
            word = {"all": math.inf, "none": 0.0}.get(value.strip().lower())
            return Backlog(_seconds(value, ', "all" or "none"') if word is None else word)
        if cls is Duration:
            return Duration(_seconds(value))
        raise TypeError(f"the plugin asks for a {cls.__name__}, which a config cannot hold")

    def path(self, written: str) -> Path:
        if not written or "\0" in written:
            raise ValueError("not a path; name a file or folder")
        return self.directory / os.path.expanduser(written)


def keys_of(cls: type[Options]) -> list[str]:
    return [field.encode_name for field in _fields(cls)]


def join(where: str, key: str) -> str:
    shown = key if re.fullmatch(r"[\w-]+", key) else f'"{key}"'
    return f"{where}.{shown}" if where else shown


def suggest(word: str, known: Iterable[str]) -> str:
    choices = sorted(set(known))
    if close := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"did you mean {close[0]}?"
    if not choices:
        return "there are none yet"
    return f"choose from {', '.join(choices[:20])}{', ...' if len(choices) > 20 else ''}"


def spelled_as_in(choices: Collection[str], value: Any) -> Any:
    """Return the choice that differs from `value` at most in letter case, or else `value`."""
    if not isinstance(value, str) or value in choices:
        return value
    return next((choice for choice in choices if choice.lower() == value.lower()), value)


def _choices(expected: Any) -> tuple[str, ...]:
    literals = [kind for kind in (expected, *get_args(expected)) if get_origin(kind) is Literal]
    return tuple(word for kind in literals for word in get_args(kind) if isinstance(word, str))


@cache
def _fields(cls: type[Options]) -> tuple[FieldInfo, ...]:
    return msgspec.structs.fields(cls)


def _seconds(written: str, alternatives: str = "") -> float:
    if match := re.fullmatch(r"\s*(\d{1,9}(?:\.\d+)?)\s*([a-z]+)\s*", written.lower()):
        for unit, seconds in _UNITS.items():
            if unit.startswith(match[2].removesuffix("s") or "s") and match[2] != "ms":
                return float(match[1]) * seconds
    raise ValueError(f'not a length of time; write it like "30m", "2h" or "3d"{alternatives}')


def _in_plain_words(error: msgspec.ValidationError, value: Any, expected: Any) -> str:
    if isinstance(value, str) and (choices := _choices(expected)):
        return f'"{value}" is not known; {suggest(value, choices)}'
    message = str(error).replace(" | null", "").replace("`$", "`")
    for name, words in _TYPE_WORDS.items():
        message = message.replace(name, words)
    return message[0].lower() + message[1:]
