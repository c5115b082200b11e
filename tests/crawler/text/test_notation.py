import pytest

from crawler.text.extract import extract, extract_with_links
from tests.crawler.text.test_extract import html, markdown


def katex(math):
    return (
        f"<span class=katex><span class=katex-mathml><math><semantics><mrow>{math}</mrow>"
        "<annotation>9</annotation></semantics></math></span><span aria-hidden=true>8</span></span>"
    )


@pytest.mark.parametrize("read", [html, markdown])
@pytest.mark.parametrize(
    ("source", "body"),
    [
        ("10<sup>6</sup> units", "10^6 units"),
        ("10<sup>-6</sup> or 2<sup>n + 1</sup>", "10^-6 or 2^(n + 1)"),
        ("log<sub>2</sub>8 and 101<sub>2</sub>", "log_(2)8 and 101_2"),
        ("the 1<sup>st</sup> Coin<sup>®</sup>", "the 1st Coin®"),
        ("See <sub>the small print</sub>", "See the small print"),
        ("It is 30<sup><a href=#n>1</a></sup> days", "It is 30 days"),
        ("It is 30<a href=#n><sup>1</sup></a> days", "It is 30 days"),
        ("It is 30<a role=doc-noteref href=#n>1</a> days", "It is 30 days"),
        ("It is 30<sup>[2]</sup> days.<sup>3</sup> Yes", "It is 30 days. Yes"),
        ("It is 30<a href=#n>1</a> days, see <a href=#s>2</a>", "It is 30 days, see 2"),
        ("It is 30<span class=sidenote>or 31</span> days", "It is 30 (or 31) days"),
        ("10<span style='vertical-align: super'>6</span> units", "10^6 units"),
        ("2<sup>2<sup>3</sup></sup> units", "2^(2^3) units"),
        ("$9<sup>99</sup> or $9.<sup>50</sup>", "$9.99 or $9.50"),
        ("3<sup>1</sup>/<sub>2</sub> days", "3 1/2 days"),
        (katex("<mn>1</mn><msup><mn>0</mn><mn>6</mn></msup>"), "10^6"),
        ("a <mjx-container><svg></svg><math><mn>7</mn></math></mjx-container>", "a 7"),
        ("a <span class=MathJax_Preview>7</span><script type='math/tex'>7</script>", "a 7"),
        (f"Wait {katex('<mn>7</mn>')} blocks", "Wait 7 blocks"),
        (katex("<msup><mn>10</mn><mn>18</mn></msup>"), "10^18"),
        ("a <math><mn>2</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "a 2 1/2"),
        (
            "a <math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msqrt><mn>2</mn></msqrt></mfrac>",
            "a (a+1)/(√(2))",
        ),
        (
            "a <span class=mwe-math-element><span style='display:none'><math><mn>7</mn></math></span></span>",
            "a 7",
        ),
        (
            "a <span class=katex><span aria-hidden=true>10<span class=vlist>6</span></span></span>",
            "a [formula]",
        ),
    ],
)
def test_notation_keeps_its_value(read, source, body):
    assert read(source).body == body


@pytest.mark.parametrize(
    "source",
    [
        "<table><tr><td class=linenos><pre>8\n9</pre><td class=code><div><pre>a = 1\n 2</pre></div></table>",
        "<table><tr><td><pre>8\n9\n</pre></td>\n<td><pre>a = 1\n 2\n</pre></table>",
        "<table><tr><td class=gutter><pre>1<br>2</pre><td><pre>a = 1<br> 2</pre></table>",
        "<pre><span class=ln>1</span>a = <span class=mi>1</span>\n<span class=ln>2</span> 2</pre>",
        "<pre><span style='user-select: none'>1</span>a = 1\n<span class=linenumber>2</span> 2</pre>",
        "<div><pre>a = 1\n<span class=line> 2</span></pre><div class=line-numbers-wrapper>1<br>2</div></div>",
        "<pre><span>1</span>a = 1\n<span>2</span> 2</pre>",
        "<pre><span class=line><b class=ln>1</b>a = 1</span><span class=line><b class=ln>2</b> 2</span>",
        "<pre><span class=token-line>a = 1<br></span><span class=token-line> 2<br></span></pre>",
        "<div><div class=gutter>1<br>2</div><pre>a = 1\n 2</pre></div>",
    ],
)
def test_line_numbers_are_not_code(source):
    text = html(source)
    assert [(block.kind, block.code) for block in text.blocks] == [("code", "a = 1\n 2")]


def test_numbers_beside_code_that_are_data_stay():
    assert html("<table><tr><td>402<td><pre>pay()</pre></table>").body == "402 | pay()"
    assert html("<pre><span>1</span> + a\n<span>2</span> + b</pre>").body == "1 + a 2 + b"
    assert html("<p>See line <span class=line-number>4</span>.").body == "See line 4."


def test_a_markdown_footnote_leaves_no_mark():
    source = "It is 30[^1] days, not `[^1]` or [^a-z].\n\n[^1]: Or less."
    assert markdown(source).body == "It is 30 days, not [^1] or [^a-z]. Or less."


def test_an_icon_alone_in_a_cell_is_its_name():
    cells = "<td><img alt=logo> A<td><svg aria-label=Yes></svg><td><img alt=No>"
    assert html(f"<table><tr>{cells}</table>").body == "A | Yes | No"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td rowspan=2>A<td>1<tr><td>2<tr><td>B<td>3", ["A | 1", "A | 2", "B | 3"]),
        ("<tr><td>A<td rowspan=0>6<td>x<tr><td>B<td>y<tr><td>C", ["A | 6 | x", "B | 6 | y", "C | 6"]),
        ("<tr><td colspan=2 rowspan=2>A<td>1<tr><td>2", ["A | A | 1", "A | A | 2"]),
        ("<tr><td>A<td>x<td rowspan=2>6<tr><td>B", ["A | x | 6", "B | | 6"]),
        ("<tr><td colspan=2>Test networks<tr><td>A<td>1", ["Test networks", "A | 1"]),
    ],
)
def test_a_merged_cell_stands_in_every_row_that_it_covers(rows, expected):
    text = html(f"<table>{rows}</table>")
    assert [text.body[block.start : block.end] for block in text.blocks] == expected


def test_links_start_from_the_base():
    source = b"<head><base href='/v2/'></head><a href=fees>Fees</a><a href='http://['>x</a>"
    assert extract_with_links(source, "text/html", "http://h/a/b/")[1] == ["http://h/v2/fees"]


@pytest.mark.parametrize("content_type", ["text/markdown", "text/html", "text/html; charset=utf-8"])
def test_one_bad_byte_spoils_one_character(content_type):
    assert (
        extract("Café’s fee is 3 €.".encode() + b"\xff", content_type, "p").body == "Café’s fee is 3 €.\ufffd"
    )


def test_a_page_that_says_utf_8_outranks_its_server():
    raw = "<meta charset=utf-8><p>3 €".encode() + b"\xff"
    assert extract(raw, "text/html; charset=iso-8859-1", "p").body == "3 €\ufffd"


def test_a_declared_encoding_is_used():
    assert extract("<meta charset=shift_jis><p>支払い".encode("cp932"), "text/html", "p").body == "支払い"


@pytest.mark.parametrize("label", ["x-user-defined", "iso-2022-kr", "utf-16", "rot13"])
def test_no_declared_encoding_is_a_crash(label):
    assert extract(b"caf\xe9 ok", f"text/plain; charset={label}", "p").body
