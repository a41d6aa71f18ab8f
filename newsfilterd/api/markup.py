"""Untrusted text, HTML and links, made fit to store and to show."""

import re
from html import unescape
from typing import TYPE_CHECKING
from urllib.parse import quote, urljoin

from newsfilterd.api._layout import BLOCKS, CELLS, LINE, PARAGRAPH, ROWS, Layout, names

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

MAX_HTML = 1_000_000
MAX_TAGS = 50_000
MAX_DEPTH = 256
MAX_ATTRIBUTES = 256
MAX_URL = 8_000
_FEW_TAGS, _FEW_CHARACTERS, _FEW_ROOTS = 5_000, 4_000, 4  # too few to be costly
# Each paragraph gets a copy of every unclosed style and link. These cap the bytes copied.
_STYLE_COPIES, _LINK_COPIES, _BYTES_FOR_ATTRIBUTE = 1_000_000, 20_000_000, 100

# Controls other than white space, and the marks that reverse text or that nobody sees.
_UNPRINTABLE = re.compile(
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\f\r"))
_ODD_BREAK = re.compile("\r\n?|[\v\f\x1c-\x1f\x85\u2028\u2029]")
_WEB_URL = re.compile(
    r"(?i)https?://(?:[^/?#\\]*@)?(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d*)?(?:[/?#]|$)"
)
_NOT_IN_URL = re.compile(r'[\s<>"]')

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+>")
_BLOATED = re.compile(r"(<[a-zA-Z]\w*+)[^<>]{10000,}+")  # by an embedded picture, as a rule
_STYLED = re.compile(r"(?i)<(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/][^>]*+>?")
# As HTML's tokeniser reads it, but for a "<" outside quotes, which counts as one more.
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/<>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+"""
_CROWDED = re.compile(
    rf"(?a)(</?[a-zA-Z][^\s/<>]*+)(?=[^>])(?=(?:{_ATTRIBUTE}){{{MAX_ATTRIBUTES + 1}}})[^<>]*+>?"
)
_LINK = re.compile(rf"(?a)<[aA](?=[\s/])(?=((?:{_ATTRIBUTE}){{,{MAX_ATTRIBUTES}}}+))[^<>]*+>?")
_ROOT = re.compile(r"(?ai)<(?:html|body)(?=[\s/])")
_NEVER_DEEP = names("a br col dd dt hr img input li link meta option p td th tr wbr")
_UNSEEN = names("head iframe noembed noframes script select style svg template title")
_BREAKS = dict.fromkeys(BLOCKS, PARAGRAPH) | dict.fromkeys(ROWS, LINE) | dict.fromkeys(CELLS, " ")
_LONG_NUMBER = re.compile(r"&#\d{20,};?")  # more digits than int() accepts would raise

_INLINE = "a abbr b cite code del em i img ins kbd mark q rp rt ruby s samp small strong sub sup u"
_KEPT_TAGS = {*BLOCKS, *ROWS, *CELLS, *_INLINE.split(), "tbody", "tfoot", "thead"}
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
    r"""(?ix) [ ";](?:width|height)(?:="|\s*:)\s*(?:[0-2](?:\.\d+)?)\s*+(?:px)?\s*[";!]
    | display\s*:\s*none | visibility\s*:\s*hidden
    | \ src="https?://(?:
        (?:pixel|stats)\.(?:wp|wordpress|quantserve)\.com/ | [\w.]*google-analytics\.com/
        | [\w.]*(?:doubleclick\.net|feedsportal\.com|met\.vgwort\.de)/ | medium\.com/_/stat
        | [^"]*/(?:~4/|~ff/|(?:track|wf)/open|(?:matomo|piwik)\.php|(?:pixel|1x1|beacon)\.gif)
    )"""
)


def one_line(text: str) -> str:
    """Collapse white space, and drop control characters and lone surrogates."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_printable(line).split())


def clean_text(text: str) -> str:
    """Drop control characters and lone surrogates. Line breaks and indents stay."""
    return _plain(text).strip()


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
    for node in list(tree.body.traverse()) if tree.body else ():
        if mark := _BREAKS.get(node.tag or ""):
            node.insert_before(mark)
            if mark == PARAGRAPH:
                node.insert_after(mark)
    paragraphs = (
        "\n".join(filter(None, map(one_line, paragraph.split(LINE))))
        if LINE in paragraph
        else one_line(paragraph)
        for paragraph in tree.text().split(PARAGRAPH)
        if paragraph and not paragraph.isspace()
    )
    return "\n\n".join(filter(None, paragraphs))


def html_to_readable(html: str, base_url: str | None = None) -> str:
    """Lay HTML out as plain text: lists, quotes and code, then the links by number."""
    layout = Layout(lambda link: web_url(link, base_url))
    body = _parse(html).body
    text = "\n\n".join(layout.blocks(body, 0)) if body else ""
    links = "\n".join(f"[{number}] {url}" for url, number in layout.links.items())
    return _plain(f"{text}\n\n{links}").strip("\n")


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
    return clean if clean.replace("\n", "").isprintable() else _printable(clean)


def _is_picture(tag: str) -> bool:
    return ' src="' in tag and not _TRACKER.search(tag)


def _plain(text: str) -> str:
    if text.replace("\n", " ").replace("\t", " ").isprintable():  # far quicker than the patterns
        return text
    return _ODD_BREAK.sub("\n", _printable(text))


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def _bounded(html: str) -> str:
    """Cut absurd length, nesting and attributes: HTML parsers take quadratic time on them."""
    if len(html) > MAX_HTML // 10:
        html = _BLOATED.sub(r"\1", html)[:MAX_HTML]
    html = html.encode(errors="ignore").translate(None, _CONTROLS).decode()
    tags = html.count("<")
    if tags > MAX_TAGS:
        html = "<".join(html.split("<", MAX_TAGS + 1)[:-1])
    if len(html) <= _FEW_CHARACTERS and tags * len(html) <= _STYLE_COPIES:
        return html
    if tags * len(html) > _STYLE_COPIES:
        html = _STYLED.sub(r"<\1>", html)  # of styles that look alike, only three are copied
    if tags > _FEW_TAGS:
        html = _flattened(html)
    if tags * len(html) > _LINK_COPIES:
        largest = _LINK_COPIES // min(tags, MAX_TAGS)
        html = _LINK.sub(lambda tag: "<a>" if _size(tag[1]) > largest else tag[0], html)
    return _thinned(html)


def _size(attributes: str) -> int:
    return len(attributes) + _BYTES_FOR_ATTRIBUTE * len(re.findall(_ATTRIBUTE, attributes))


def _thinned(html: str) -> str:
    """Parsers compare each attribute of an element with all the others."""
    html, crowded = _CROWDED.subn(r"\1>", html)
    if crowded:
        # What went may have ended another tag's quote. This time nothing goes.
        html = _CROWDED.sub(lambda tag: f"{tag[1]}>{tag[0][len(tag[1]) :]}", html)
    # The attributes of all <html> or <body> tags end up on one element.
    return _ROOT.sub("<wbr", html) if len(_ROOT.findall(html)) > _FEW_ROOTS else html


def _flattened(html: str) -> str:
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
    tree.strip_tags(list(_UNSEEN))
    return tree
