import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from newsfilterd.api.markup import (
    MAX_ATTRIBUTES,
    MAX_TAGS,
    _bounded,
    clean_text,
    html_to_readable,
    html_to_text,
    one_line,
    sanitise,
    web_url,
)

BASE = "https://example.org/a/b"


def test_control_characters_and_surrogates_go():
    assert one_line(" a\0 \x1b\ud800b\r\n\u2028c\u202e ") == "a b c"
    assert clean_text("a\0\r\n  b\ud800\rc\u2028d\n") == "a\n  b\nc\nd"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("../c d", "https://example.org/c%20d"),
        ("//other.example/x", "https://other.example/x"),
        (" http://bücher.example/\n ", "http://bücher.example/"),
        ("http://[::1]:80/", "http://[::1]:80/"),
        ("java\nscript:alert(1)", None),
        ("mailto:me@example.org", None),
        ("file:///etc/hosts", None),
        ("http://[broken/", None),
        ("", None),
    ],
)
def test_only_web_addresses_are_links(url, expected):
    assert web_url(url, BASE) == expected


def test_text_keeps_paragraphs_and_whole_words():
    html = "<style>p{}</style><p>un<b>usual</b>\n word<br>next</p><script>x</script><div>a &lt; b"
    assert html_to_text(html) == "unusual word\nnext\n\na < b"
    assert html_to_text("<table><tr><td>1<td>2<tr><td>3") == "1 2\n3"
    assert html_to_text("fish &amp; chips &#" + "9" * 5000 + ";") == "fish & chips \ufffd"


def test_readable_text_has_lists_quotes_code_and_references():
    html = """<p>See <a href="c">this</a> and <a href="c">again</a>.</p>
        <ol start="9"><li>nine<ul><li>inner</li></ul></li><li>ten</li></ol>
        <blockquote><p>one</p><p>two</p></blockquote><pre>if x:\n  y</pre>"""
    assert html_to_readable(html, BASE).split("\n\n") == [
        "See this [1] and again [1].",
        "9. nine\n   * inner\n10. ten",
        "> one\n>\n> two",
        "    if x:\n      y",
        "[1] https://example.org/a/c",
    ]


def test_sanitised_links_are_absolute_and_never_mail():
    html = '<a href="c" onclick="x">a</a><a href="mailto:x@y?subject=more">b</a><form>c</form>'
    assert sanitise(html, BASE) == '<a href="https://example.org/a/c">a</a><a>b</a>c'


@pytest.mark.parametrize(
    "image",
    [
        'src="p.gif" width="1" height="1"',
        "src=p.gif height=0",
        'src="p.gif" style="width: 1px; height:1px"',
        'src="p.gif" style="display:none"',
        'src="https://feeds.example/~r/blog/~4/abc"',
        'src="data:image/gif;base64,AAAA"',
    ],
)
def test_tracking_pixels_go(image):
    assert sanitise(f"<img {image}>", BASE) == ""


def test_pictures_stay():
    html = '<img src="/p.jpg" width="100" style="border-width:0; line-height:1">'
    assert sanitise(html, BASE) == '<img src="https://example.org/p.jpg" width="100">'


@pytest.mark.parametrize("convert", [html_to_text, html_to_readable, sanitise])
@pytest.mark.parametrize("tags", ["<div>", "<ul><li>", "<blockquote>", "<b id={}><p>"])
def test_absurd_nesting_keeps_its_text(convert, tags):
    assert "bottom" in convert("".join(map(tags.format, range(20_000))) + "bottom")


def test_absurd_length_is_cut():
    assert html_to_text("<p>x" * (2 * MAX_TAGS)).count("x") == MAX_TAGS


def attributes(count, value="", start=0):
    return "".join(f" a{number}{value}" for number in range(start, start + count))


QUOTED = attributes(2_000, '=">"')


@pytest.mark.parametrize(
    "html",
    [
        f"<p{attributes(2_000)}>",
        f"<p{attributes(2_000).replace(' ', '/')}>",
        f"<p{QUOTED}>",
        f"""<!-- <a x="--><p y='">'{QUOTED}>""",
        f"""<p x="<q {attributes(300)} " >"{QUOTED}>""",
        "".join(f"<body{attributes(100, start=n)}>" for n in range(0, 2_000, 100)),
        "<p>" + "".join(f"<b{attributes(200, start=n)}>" for n in range(20)) + "<p>x" * 900,
        f'<p><a href="http://example.org/{"x" * 7_000}">' + "<p>x" * 20_000,
        f"<p><a{attributes(40)}>" + "<p>x" * 20_000,
    ],
    ids=[
        "plain",
        "slashes",
        "quoted",
        "hidden",
        "nested",
        "merged",
        "styles",
        "long-link",
        "wide-link",
    ],
)
def test_no_parser_meets_absurdly_many_attributes(html):
    html += "<p>bottom"
    nodes = [node.attributes for node in LexborHTMLParser(_bounded(html)).css("*")]
    assert max(map(len, nodes)) <= MAX_ATTRIBUTES
    assert sum(len(name) + len(value or "") for n in nodes for name, value in n.items()) < len(html)
    assert "bottom" in html_to_text(html) and "bottom" in sanitise(html)


def test_a_long_page_keeps_its_links_pictures_and_what_follows_a_script():
    script = f"<script>if (a<b) {{ {'x = y + 1; ' * 500} }}</script>"
    picture = '<img src="https://example.org/p.jpg" alt="a<b>c">'
    link = f'<a href="https://example.org/{"x" * 1_500}">more</a>'
    clean = sanitise(script + picture + f"<p>{link}</p>" * 500)
    assert clean.count(link) == 500 and 'alt="a‹b›c"' in clean


def test_an_embedded_picture_does_not_crowd_out_the_text():
    html = f'<p>before</p><img src="data:image/png;base64,{"A" * 3_000_000}"><p>after</p>'
    assert sanitise(html) == "<p>before</p><p>after</p>"


PIECES = """<p> </p> <a href=' <img src=" javascript:x //h/ ' " > <script> </script> <svg> <math>
    <style> <!-- --> <table> <li> <pre> <ol> &#1; &#xD800; &#x9d; \0 \ud800 onerror=x <frameset>"""


@given(st.lists(st.sampled_from([*PIECES.split(), " "]) | st.text(max_size=3)).map("".join))
def test_any_html_comes_out_harmless(html):
    clean = sanitise(html, BASE)
    for text in (clean, html_to_text(html), html_to_readable(html, BASE)):
        assert not set(text.encode()) & {0, 1, 2, 0x1B}
    for node in LexborHTMLParser(clean).css("body *"):
        assert node.tag not in ("script", "style", "svg")
        for name, value in node.attributes.items():
            assert not name.startswith("on")
            assert name not in ("href", "src") or value.startswith("http")
