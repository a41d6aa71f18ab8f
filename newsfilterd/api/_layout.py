"""Lays parsed HTML out as plain text, for `markup`. No part of the plugin API."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


BLOCKS = names(
    "address article aside blockquote caption center details div dl figcaption figure footer "
    "h1 h2 h3 h4 h5 h6 header hr main nav ol p pre section summary table ul"
)
ROWS = names("br dd dt li tr")
CELLS = names("td th")
# Stand-ins for breaks while white space is collapsed. No input holds them by then.
PARAGRAPH, LINE = "\x01", "\x02"


class Layout:
    DEEPEST = 60  # below this, text is no longer laid out

    def __init__(self, resolve: Callable[[str], str | None]) -> None:
        self._resolve = resolve
        self.links: dict[str, int] = {}

    def blocks(self, parent: "LexborNode", depth: int) -> list[str]:
        blocks: list[str] = []
        words: list[str] = []

        def end_paragraph() -> None:
            if words:
                lines = " ".join("".join(words).split()).split(LINE)
                if paragraph := "\n".join(map(str.strip, lines)).strip():
                    blocks.append(re.sub("\n{3,}", "\n\n", paragraph))
                words.clear()

        def walk(parent: "LexborNode", depth: int) -> None:
            for node in parent.iter(include_text=True):
                tag = node.tag
                if tag == "-text":
                    words.append(node.text_content or "")
                elif depth > self.DEEPEST:
                    words.append(node.text(separator=" "))
                elif tag == "br":
                    words.append(LINE)
                elif tag == "img":
                    if alt := (node.attributes.get("alt") or "").strip():
                        words.append(f" [{alt}] ")
                elif tag in ("pre", "blockquote", "ul", "ol", "hr"):
                    end_paragraph()
                    if block := self._indented(node, depth + 1):
                        blocks.append(block)
                elif tag in BLOCKS:
                    end_paragraph()
                    walk(node, depth + 1)
                    end_paragraph()
                else:
                    walk(node, depth + 1)
                    if tag == "a":
                        words.append(self._reference(node))
                    elif tag in ROWS or tag in CELLS:
                        words.append(LINE if tag in ROWS else " ")

        walk(parent, depth)
        end_paragraph()
        return blocks

    def _indented(self, node: "LexborNode", depth: int) -> str:
        if node.tag == "hr":
            return "* * *"
        if node.tag == "pre":
            for line_break in node.css("br"):
                line_break.replace_with("\n")
            return _prefixed(node.text().strip("\n").rstrip(), "    ", "    ")
        if node.tag == "blockquote" or not any(child.tag == "li" for child in node.iter()):
            mark = "> " if node.tag == "blockquote" else "  "
            return _prefixed("\n\n".join(self.blocks(node, depth)), mark, mark)
        start = node.attributes.get("start") or ""
        number = int(start) if start.isdecimal() and len(start) < 9 else 1
        entries = []
        for child in node.iter(include_text=True):
            if child.tag == "li":
                mark = f"{number}. " if node.tag == "ol" else "* "
                number += 1
                text = "\n".join(self.blocks(child, depth + 1))
            elif child.tag in ("ul", "ol"):
                mark, text = "  ", self._indented(child, depth + 1) if depth < self.DEEPEST else ""
            else:
                mark, text = "  ", "" if child.is_comment_node else " ".join(child.text().split())
            entries.append(_prefixed(text, mark, " " * len(mark)))
        return "\n".join(filter(None, entries))

    def _reference(self, link: "LexborNode") -> str:
        target = link.attributes.get("href") or ""
        url = None if target.startswith("#") else self._resolve(target)
        if url is None or link.text().strip() in ("", url):
            return ""
        return f" [{self.links.setdefault(url, len(self.links) + 1)}]"


def _prefixed(text: str, first: str, rest: str) -> str:
    lines = text.split("\n") if text else []
    return "\n".join(((rest if n else first) + line).rstrip() for n, line in enumerate(lines))
