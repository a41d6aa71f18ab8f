"""Writes TOML tables. They are appended as text, so the rest of a config stays byte for byte."""

import json
import re
from collections.abc import Iterable, Mapping


def literal(value: str | list[str]) -> str:
    """JSON's strings and lists are TOML's too, but for a bare DEL."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def table(path: Iterable[str], values: Mapping[str, str | list[str]]) -> str:
    """Empty values are left out."""
    heading = ".".join(key if re.fullmatch(r"(?a)[\w-]+", key) else literal(key) for key in path)
    lines = [f"{key} = {literal(value)}\n" for key, value in values.items() if value]
    return f"[{heading}]\n{''.join(lines)}"
