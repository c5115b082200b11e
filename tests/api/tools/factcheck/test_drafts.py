"""Drafts and sources as writers have them. Their sentences are copied, so no model is needed."""

import json
from pathlib import Path

import pytest

from api.tools.factcheck._drafts.draft import check_draft
from api.tools.factcheck._judge import Judge
from crawler.pages.settings import CrawlSettings
from store.errors import SecondsourceError
from tests.rig.pdf import pdf
from tests.rig.places import ROOT
from tests.rig.processes import run, write_config
from tests.rig.publisher import Publisher

FEE, SHIP, CREW = "The fee is $5", "The ship carries 640 passengers", "The crew lives ashore"
FILES = ["fees.txt", "annual report.pdf"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(FILES[0]).write_text(f"{FEE}.", "utf-16")
    Path(FILES[1]).write_bytes(pdf([f"{SHIP}. {CREW}."]))


@pytest.fixture(scope="module")
def site():
    with Publisher() as opened:
        opened.put("/fees", f"<main><p>{FEE}.</p></main>", "text/html")
        opened.put("/ship.pdf", pdf([f"{SHIP}."]), "application/pdf")
        opened.redirect("/old", "/ship.pdf")
        opened.redirect("/loop", "/loop")
        opened.redirect("/away", opened.url.replace("127.0.0.1", "localhost") + "/fees")
        yield opened


def checked(draft, name="draft.md", sources=FILES, fetch_links=False):
    raw = draft if isinstance(draft, bytes) else draft.encode()
    return check_draft(raw, Path(name), sources, CrawlSettings(), Judge(None), fetch_links=fetch_links)[0]


def quoted(findings):
    assert findings.issues == []
    return [
        (claim.source_citations[0].source, claim.source_citations[0].passage)
        for claim in findings.verified_claims
    ]


DRAFTS = {
    "numbers.md": f"# Ferry\n\n{SHIP} [2]. **{FEE}**.[1]",
    "range.md": f"{SHIP}. {FEE} [1–2].",
    "names.md": f"---\ntitle: The fee is $9\n---\n{SHIP} [annual-report.pdf]. {FEE} [fees.txt].",
    "footnotes.md": f"{SHIP}.[^1] {FEE}.[^b]\n\n[^1]: Annual Report,\n    page 4.\n[^b]: fees.txt",
    "unnamed-notes.md": f"{SHIP}[^2]. {FEE}[^1].\n\n[^1]: Smith, 2024.\n[^2]: Jones, 2025.",
    "links.md": f"The [ship carries](<annual report.pdf#page=2>) 640 passengers. "
    f"{FEE} ([see here](./fees.txt)).",
    "definitions.md": f"{SHIP} [1]. [{FEE}][f].\n\n[1]: annual%20report.pdf\n[f]: fees.txt",
    "list.md": f"- {SHIP} [1]\n- {FEE} [2]\n\n## References\n\n1. Annual report\n2. [Fees](fees.txt)",
    "code.md": f"{SHIP} [2].\n\n```\nrun --fee 9\n```\n<!-- The fee is $9 -->\n![Ship](a.png)\n\n{FEE} [1].",
    "raised.txt": f"    {SHIP}.²\r\n\r\n{FEE}.¹\r\n\r\nSources:\r\n[1] Smith\r\n[2] Jones".encode("utf-16"),
    "page.html": f"<nav>Home is here</nav><p>{SHIP}.<sup>2</sup></p><p><a href='fees.txt'>{FEE}</a>.</p>",
    "notes.html": f"<p>{SHIP}.<sup><a href='#n1' id='r1'>1</a></sup> {FEE}.<a href='#n2'>[2]</a></p><ol>"
    "<li id='n1'><p>Annual report <a href='#r1'>1</a></p><li id='n2'><a href='fees.txt'>Fees</a></ol>",
    "draft.pdf": pdf([f"{SHIP} [2].", "", f"{FEE} [1]."]),
}


@pytest.mark.parametrize("name", DRAFTS)
def test_each_way_to_cite_finds_the_same_passages(name):
    expected = [("annual-report.pdf", f"{SHIP}."), ("fees.txt", f"{FEE}.")]
    assert quoted(checked(DRAFTS[name], name)) == expected


@pytest.mark.parametrize("name", [name for name, draft in DRAFTS.items() if isinstance(draft, str)])
def test_each_way_to_cite_finds_a_wrong_figure(name):
    issues = checked(DRAFTS[name].replace("640", "460"), name).issues
    assert (issues[0].issue_type, issues[0].found_in_output) == ("ERROR", "460")


def test_a_closing_citation_covers_its_own_paragraph_and_findings_give_the_line():
    findings = checked(f"<!-- a\nb -->\n\n{FEE}.\n\n{SHIP}.\n{CREW}. [2]\n\n{FEE} [1].\n{CREW}.")
    assert [claim.line for claim in findings.verified_claims] == [6, 7, 9]
    assert [(issue.line, issue.reason) for issue in findings.issues] == [
        (4, "no_citation"),
        (10, "no_citation"),
    ]


@pytest.mark.parametrize(
    "more",
    [
        "\n[1] and the fee is $9.",
        "\n\n[1] The fee is $9.",
        "\n\n## Sources\n\nThe fee is $9.",
        "\n\n## Notes\n\n- The fee is $9.",
        "\n\n<div>The fee is $9.</div>",
        "\n\n> The fee is $9.",
        "\n\n| Item | Price |\n|---|---|\n| Fee | $9 [1] |",
        f"\n\n{FEE} ([or $9](fees.txt)).",
        f"\n\n{FEE} ([it was never charged](fees.txt)).",
        f"\n\n{FEE} [3].",
        f"\n\n{FEE}[^1].\n\n[^1]: other.pdf",
    ],
)
def test_no_layout_hides_a_claim(more):
    assert not checked(f"{FEE} [fees.txt]. {more}").passed


def test_a_draft_that_would_expand_is_refused():
    table = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "x\n" * 250 + "\n"
    with pytest.raises(SecondsourceError, match=r"draft\.md.*expands to more than"):
        checked(table * 39)


def test_a_link_is_opened_only_when_asked(site):
    draft = f"{FEE} ({site.url}/fees). {SHIP}.[^a]\n\n[^a]: <{site.url}/old>"
    site.requests.clear()
    findings = checked(draft, sources=[f"{site.url}/fees"])
    assert f"not opened: {site.url}/old" in findings.notice
    assert ([issue.reason for issue in findings.issues], len(site.requests)) == (["unknown_source"], 1)
    claims = checked(draft, sources=[], fetch_links=True).verified_claims
    assert [claim.source_citations[0].url for claim in claims] == [f"{site.url}/fees", f"{site.url}/ship.pdf"]


@pytest.mark.parametrize(
    ("source", "content", "named"),
    [
        ("/gone?key=secret", None, "HTTP 404"),
        ("/loop", None, "redirects more than 5"),
        ("/away", None, "not public"),
        ("missing.pdf", None, "No such file"),
        ("empty.md", b" \n", "no text"),
        ("scan.pdf", pdf([]), "such as a scan"),
        ("report.docx", b"PK\3\4\0", "save it as PDF"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_source_that_cannot_be_read_is_named_with_the_cause(site, source, content, named):
    if content:
        Path(source).write_bytes(content)
    with pytest.raises(SecondsourceError, match=named) as refusal:
        checked(f"{FEE} [1].", sources=[site.url + source if source[0] == "/" else source])
    assert source.partition("?")[0] in refusal.value.message and "secret" not in refusal.value.message


def test_the_sample_draft_is_shown_in_its_order_and_its_findings_can_be_cited(tmp_path, models_folder):
    config = write_config(tmp_path, models={"folder": str(models_folder)})
    command = ["check", "draft.md", "--source", "annual-report.txt", "--source", "timetable.html"]
    shown = run(config, *command, cwd=ROOT / "data/draft")
    verdicts = [
        line.split()[0] for line in shown.stdout.splitlines() if line[:2] == "  " and line[2].isupper()
    ]
    assert (shown.returncode, verdicts) == (1, [*["VERIFIED"] * 3, "ERROR", "UNSUPPORTED"])
    assert "draft.md:7: An adult ticket costs €21 [2].\n  ERROR (value_differs)" in shown.stdout
    saved = run(config, *command, "--json", cwd=ROOT / "data/draft").stdout
    table = json.loads(run(config, "cite", "-", "--json", input=saved).stdout)["report"]["citationMarkdown"]
    assert "The company employs 120 people." in table and "first boat" not in table
