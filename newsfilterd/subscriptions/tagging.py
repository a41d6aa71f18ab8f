"""Changes feeds that are in a config already. Edits the text, so that comments and layout stay."""

import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

from newsfilterd.subscriptions.toml import literal

_STRING = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_HEADING = re.compile(rf"""(?m)^([ \t]*\[(?:[\w. \t-]|{_STRING})+\][ \t]*(?:#.*)?\n)""")
_TAGS = re.compile(r"(?m)^[ \t]*tags[ \t]*=[ \t]*\[")
_ELEMENT = re.compile(rf"#.*|({_STRING})(?:[ \t]*,)?[ \t]*")


def edit(text: str, tags: Mapping[str, list[str]], unlisted: Collection[str]) -> str | None:
    """Give sources, by name, more `tags`, and take the `unlisted` URLs out of `feeds`.

    Return None if the config is laid out in a way that this does not understand.
    """
    expected = tomllib.loads(text)
    for name, new in tags.items():
        source = expected["sources"][name]
        source["tags"] = [*new, *source.get("tags", ())]
    if unlisted:
        expected["feeds"] = [url for url in expected["feeds"] if url.strip() not in unlisted]

    def unlist(found: re.Match[str]) -> str:
        return "" if found[1] and _value(found[1]).strip() in unlisted else found[0]

    top, *rest = _HEADING.split(text)
    try:
        parts = [_ELEMENT.sub(unlist, top)]
        for heading, body in zip(rest[::2], rest[1::2], strict=True):
            named = tomllib.loads(heading).get("sources", {})
            meant = [name for name, inner in named.items() if name in tags and not inner]
            parts += [heading, _with_tags(body, tags[meant[0]]) if meant else body]
        edited = "".join(parts)
        return edited if tomllib.loads(edited) == expected else None
    except tomllib.TOMLDecodeError:
        return None


def _with_tags(body: str, tags: list[str]) -> str:
    if not (line := _TAGS.search(body)):
        return f"tags = {literal(tags)}\n{body}"
    before, after = body[: line.end()], body[line.end() :]
    return before + literal(tags)[1:-1] + ("" if after.startswith("]") else ", ") + after


def _value(written: str) -> Any:
    return tomllib.loads(f"value = {written}")["value"]
