import hashlib
import unicodedata

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from crawler.text.extract import Unreadable, extract, extract_with_links
from crawler.text.markdown import to_html
from crawler.text.model import Text
from crawler.text.passages import passages, sentences
from tests.rig.places import shared


def markdown(source):
    return extract(source.encode(), "text/markdown", "http://127.0.0.1/page.md")


def html(source):
    return extract(source.encode(), "text/html", "http://127.0.0.1/page")


def test_markdown_is_stripped_and_tables_are_joined():
    text = markdown("---\ntitle: 'Tolls'\n---\nA **bold**\n  `word`.\n\n| A | B |\n|-|-|\n| [x](/y) | 2 |\n")
    assert (text.title, text.body) == ("Tolls", "Tolls A bold word. A | B x | 2")
    assert text.sha256 == hashlib.sha256(text.body.encode()).hexdigest()
    assert [(text.body[link.start : link.end], link.target) for link in text.links] == [("x", "/y")]


def test_mdx_components_keep_their_text_code_and_tab_title():
    source = 'import X from "x"\n\n<Tabs>\n  <Tab\n    title="Go">\n    Call it.\n'
    source += "    ```go\n    a\n      <B>\n    ```\n  </Tab>\n</Tabs>\n<Note>Mind.</Note>\n"
    text = markdown(source)
    assert text.body == "Call it. a <B> Mind."
    assert [(block.label, block.code) for block in text.blocks] == [("Go", ""), ("Go", "a\n  <B>"), ("", "")]


def test_what_a_host_adds_to_a_twin_is_dropped():
    banner = "> ## Documentation Index\n> At /llms.txt\n>\n> Use it.\n\n"
    assert (
        markdown(f"{banner}# T\n\nText.\n\nBuilt with [Mintlify](https://mintlify.com).\n").body == "T Text."
    )


@pytest.mark.parametrize(
    "frame", ["<main>{}</main>", "<div id=x>{}</div>", "<main><article>{}</article>ad</main>"]
)
def test_chrome_hidden_and_struck_text_are_not_the_page(frame):
    content = (
        "<h1>T<a href='#t' class=headerlink>#</a></h1><p>Fee is <del>5</del> 6.<p hidden>no<script>x</script>"
    )
    source = (
        f"<header>Site</header><nav><a href=/n>N</a></nav>{frame.format(content)}<div class=footer>7</div>"
    )
    text, targets = extract_with_links(source.encode(), "text/html", "http://127.0.0.1/")
    assert text.body == "T Fee is 6."
    assert "/n" in targets


def test_a_list_in_a_cell_and_minified_blocks_keep_their_words_apart():
    assert (
        html("<p>a<b>b</b></p><p>c</p><table><tr><td><ul><li>1<li>2</ul><td>3</table>").body == "ab c 1 2 | 3"
    )


@pytest.mark.parametrize(
    ("encoding", "declared"),
    [("utf-8", ""), ("utf-8-sig", ""), ("utf-16", ""), ("utf-8", "latin-1"), ("cp1252", "iso-8859-1")],
)
def test_the_encoding_does_not_change_the_text(encoding, declared):
    assert extract("“é”\r\n".encode(encoding), f"text/markdown; charset={declared}", "p").body == "“é”"


@pytest.mark.parametrize(
    ("raw", "content_type"), [(b"x", "image/png"), (b"%PDF-1.7", "text/plain"), (b"a\0b", "")]
)
def test_what_is_not_text_is_refused(raw, content_type):
    with pytest.raises(Unreadable):
        extract(raw, content_type, "p")


def test_deep_nesting_is_read():
    assert html("<div>" * 3000 + "deep").body == "deep"


def test_sentences_end_where_a_reader_would_end_them():
    prose = "Use v1.2, e.g. Base. It costs $0.5. x402 is open! Done"
    assert [s for _, s in sentences(prose)] == [
        "Use v1.2, e.g. Base.",
        "It costs $0.5.",
        "x402 is open!",
        "Done",
    ]


def test_a_long_run_ends_before_a_lower_case_name_too():
    parts = [
        f"{name} pays, e.g. once, twice etc. and {'so on ' * 20}(always)." for name in ("It", "upto", "exact")
    ]
    prose = " ".join(parts)
    assert sentences(prose) == [(prose.index(part), part) for part in parts]
    assert len(sentences("It pays. upto too.")) == 1


def test_passages_know_their_headings_and_lead():
    found = passages(
        markdown(
            "# A\n\n**2.1 B**\n\nIt has:\n\n- one\n\nName: x\nData Format: y\n\n**2.2 "
            "C**\n\n|H|I|\n|-|-|\n|1|2|"
        )
    )
    assert [(p.text, p.headings, p.lead) for p in found] == [
        ("It has:", ("A", "2.1 B"), ""),
        ("one", ("A", "2.1 B"), "It has:"),
        ("Name: x", ("A", "2.1 B"), ""),
        ("Data Format: y", ("A", "2.1 B"), ""),
        ("1 | 2", ("A", "2.2 C"), "H | I"),
    ]


def test_real_pages_read_the_same_as_markdown_and_as_html():
    for path in shared("corpus/x402").rglob("*.md*"):
        source = path.read_text()
        assert html(f"<nav>Menu</nav><main>{to_html(source)}</main>").body == markdown(source).body, path


MARKUP = [
    "\n\n",
    "\n",
    "# ",
    "- ",
    "| a | b |\n|-|-|\n| ",
    "```",
    "**",
    "[l](/u)",
    "<a href=u>",
    "</a>",
    "<p>",
    "<td>",
]
MARKUP += [
    "<table><tr>",
    "<pre>",
    "<Tab title='T'>",
    "</Tab>",
    "e\u0301",
    "\u0301",
    "\u200b",
    "\xa0",
    "😀",
    ". A",
    "Key: ",
]


@seed(402)
@settings(max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(MARKUP) | st.text(max_size=8), max_size=30).map("".join),
    st.sampled_from([markdown, html]),
)
def test_offsets_always_find_their_quote(source, read):
    text = read(source.replace("\0", "").replace("%PDF-", ""))
    assert text.body == unicodedata.normalize("NFC", " ".join(text.body.split()))
    assert Text.restore(text.body, text.layout()) == text
    for passage in passages(text):
        assert passage.text and text.body[passage.offset : passage.offset + len(passage.text)] == passage.text
