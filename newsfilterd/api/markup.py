"""Untrusted text, HTML and links, made fit to store and to show."""

import re
from html import unescape
from typing import TYPE_CHECKING
from urllib.parse import quote, urljoin

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_TAGS = 50_000
MAX_DEPTH = 256
MAX_URL = 8_000
_FEW_TAGS = 1_000  # too few to be costly, however they nest

# Controls other than white space, and the marks that reverse text or that nobody sees.
_UNPRINTABLE = re.compile(
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_ODD_BREAK = re.compile("\r\n?|[\v\f\x1c-\x1f\x85\u2028\u2029]")
_WEB_URL = re.compile(
    r"(?i)https?://(?:[^/?#\\]*@)?(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d*)?(?:[/?#]|$)"
)
_NOT_IN_URL = re.compile(r'[\s<>"]')

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+>")
_STYLED = re.compile(r"(?i)<(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/][^>]*+>?")
_NEVER_DEEP = frozenset(
    [
        "a",
        "br",
        "col",
        "dd",
        "dt",
        "hr",
        "img",
        "input",
        "li",
        "link",
        "meta",
        "option",
        "p",
        "td",
        "th",
        "tr",
        "wbr",
    ]
)
_UNSEEN = [
    "head",
    "iframe",
    "noembed",
    "noframes",
    "script",
    "select",
    "style",
    "svg",
    "template",
    "title",
]
_BLOCKS = frozenset(
    [
        "address",
        "article",
        "aside",
        "blockquote",
        "caption",
        "center",
        "details",
        "div",
        "dl",
        "figcaption",
        "figure",
        "footer",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hr",
        "main",
        "nav",
        "ol",
        "p",
        "pre",
        "section",
        "summary",
        "table",
        "ul",
    ]
)
_ROWS = frozenset(["br", "dd", "dt", "li", "tr"])
_CELLS = frozenset(("td", "th"))
_LAYOUT = ",".join(_BLOCKS | _ROWS | _CELLS)
# Stand-ins for breaks while white space is collapsed. No input holds them by then.
_PARAGRAPH, _LINE = "\x01", "\x02"
_LONG_NUMBER = re.compile(r"&#\d{20,};?")  # more digits than int() accepts would raise

_INLINE = "a abbr b cite code del em i img ins kbd mark q rp rt ruby s samp small strong sub sup u"
_KEPT_TAGS = {*_BLOCKS, *_ROWS, *_CELLS, *_INLINE.split(), "tbody", "tfoot", "thead"}
_KEPT_ATTRIBUTES = {
    "*": {"dir"},
    "a": {"href"},
    "img": {"src", "alt", "title", "width", "height", "style"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_IMAGE = re.compile(r"<img\b[^>]*>")
_STYLE = re.compile(r' style="[^"]*"')
_TRACKER = re.compile(
    r"""(?ix) [ ";](?:width|height)(?:="|\s*:)\s*(?:[0-2](?:\.\d+)?)\s*(?:px)?\s*[";!]
    | display\s*:\s*none | visibility\s*:\s*hidden
    | \ src="https?://(?:
        (?:pixel|stats)\.(?:wp|wordpress|quantserve)\.com/ | [\w.]*google-analytics\.com/
        | [\w.]*(?:doubleclick\.net|feedsportal\.com|met\.vgwort\.de)/ | medium\.com/_/stat
        | [^"]*/(?:~4/|~ff/|(?:track|wf)/open|(?:matomo|piwik)\.php|(?:pixel|1x1|beacon)\.gif)
    )"""
)


def one_line(text: str) -> str:
    """Collapse white space, and drop control characters and lone surrogates."""
    return " ".join(_printable(text).split())


def clean_text(text: str) -> str:
    """Drop control characters and lone surrogates. Line breaks and indents stay."""
    return _ODD_BREAK.sub("\n", _printable(text)).strip()


def web_url(url: str, base: str | None = None) -> str | None:
    """Return `url` as an absolute http(s) URL, or None if it cannot be one."""
    url = url.strip()
    if not url or len(url) > MAX_URL:
        return None
    if not url.isprintable():
        url = re.sub("[\t\r\n]", "", _printable(url))
    if base and not _WEB_URL.match(url):
        try:
            url = urljoin(_printable(base), url)
        except ValueError:
            return None
    return _NOT_IN_URL.sub(lambda odd: quote(odd[0]), url) if _WEB_URL.match(url) else None


def html_to_text(html: str) -> str:
    """Return the words that a reader sees, with an empty line between paragraphs."""
    if "<" not in html:
        return one_line(unescape(_LONG_NUMBER.sub("\ufffd", html)))
    tree = _parse(html)
    for node in tree.css(_LAYOUT):
        tag = node.tag
        mark = _PARAGRAPH if tag in _BLOCKS else _LINE if tag in _ROWS else " "
        node.insert_before(mark)
        if tag in _BLOCKS:
            node.insert_after(mark)
    text = " ".join(tree.text().split())
    paragraphs = (
        "\n".join(filter(None, map(str.strip, paragraph.split(_LINE))))
        for paragraph in text.split(_PARAGRAPH)
    )
    text = "\n\n".join(filter(None, paragraphs))
    return _printable(text) if "&#" in html else text


def html_to_readable(html: str, base_url: str | None = None) -> str:
    """Lay HTML out as plain text: lists, quotes and code, then the links by number."""
    layout = _Layout(base_url)
    body = _parse(html).body
    text = "\n\n".join(layout.blocks(body, 0)) if body else ""
    links = "\n".join(f"[{number}] {url}" for url, number in layout.links.items())
    return _ODD_BREAK.sub("\n", _printable(f"{text}\n\n{links}")).strip("\n")


def sanitise(html: str, base_url: str | None = None) -> str:
    """Keep harmless markup, absolute http(s) links, and images other than tracking pixels."""
    import nh3

    def attribute(tag: str, name: str, value: str) -> str | None:
        if name in ("href", "src"):
            return web_url(value, base_url)
        # With no angle brackets in values, a pattern can find the tags in what comes out.
        return value.replace("<", "‹").replace(">", "›")

    clean = nh3.clean(
        _bounded(html),
        tags=_KEPT_TAGS,
        clean_content_tags=set(_UNSEEN),
        attributes=_KEPT_ATTRIBUTES,
        attribute_filter=attribute,
        url_schemes={"http", "https"},
        link_rel=None,
    )
    clean = _IMAGE.sub(lambda tag: _STYLE.sub("", tag[0]) if _is_picture(tag[0]) else "", clean)
    return _printable(clean) if "&#" in html else clean


def _is_picture(tag: str) -> bool:
    return ' src="' in tag and not _TRACKER.search(tag)


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def _bounded(html: str) -> str:
    """Flatten absurd nesting and cut absurd length: HTML parsers take quadratic time on them."""
    html = _printable(html)
    if html.count("<") <= _FEW_TAGS:
        return html
    # A parser reopens every unclosed style in each paragraph, but at most three that look alike.
    html = _STYLED.sub(r"<\1>", "<".join(html.split("<", MAX_TAGS + 1)[: MAX_TAGS + 1]))
    unclosed: dict[str, int] = {}
    depth = 0

    def limit(tag: re.Match[str]) -> str:
        nonlocal depth
        name = tag[2].lower()
        if name not in _NEVER_DEEP:
            step = -min(unclosed.get(name, 0), 1) if tag[1] else 1
            if depth + step > MAX_DEPTH and name not in ("script", "style"):
                return " "
            unclosed[name] = unclosed.get(name, 0) + step
            depth += step
        return tag[0]

    return _TAG.sub(limit, html)


def _parse(html: str) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(_bounded(html))
    tree.strip_tags(_UNSEEN)
    return tree


class _Layout:
    DEEPEST = 60  # below this, text is no longer laid out

    def __init__(self, base_url: str | None) -> None:
        self.base_url = base_url
        self.links: dict[str, int] = {}

    def blocks(self, parent: "LexborNode", depth: int) -> list[str]:
        blocks: list[str] = []
        words: list[str] = []

        def end_paragraph() -> None:
            if words:
                lines = " ".join("".join(words).split()).split(_LINE)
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
                    words.append(_LINE)
                elif tag == "img":
                    if alt := (node.attributes.get("alt") or "").strip():
                        words.append(f" [{alt}] ")
                elif tag in ("pre", "blockquote", "ul", "ol", "hr"):
                    end_paragraph()
                    if block := self._indented(node, depth + 1):
                        blocks.append(block)
                elif tag in _BLOCKS:
                    end_paragraph()
                    walk(node, depth + 1)
                    end_paragraph()
                else:
                    walk(node, depth + 1)
                    if tag == "a":
                        words.append(self._reference(node))
                    elif tag in _ROWS or tag in _CELLS:
                        words.append(_LINE if tag in _ROWS else " ")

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
                mark, text = "  ", "" if child.is_comment_node else one_line(child.text())
            entries.append(_prefixed(text, mark, " " * len(mark)))
        return "\n".join(filter(None, entries))

    def _reference(self, link: "LexborNode") -> str:
        target = link.attributes.get("href") or ""
        url = None if target.startswith("#") else web_url(target, self.base_url)
        if url is None or link.text().strip() in ("", url):
            return ""
        return f" [{self.links.setdefault(url, len(self.links) + 1)}]"


def _prefixed(text: str, first: str, rest: str) -> str:
    lines = text.split("\n") if text else []
    return "\n".join(((rest if n else first) + line).rstrip() for n, line in enumerate(lines))
