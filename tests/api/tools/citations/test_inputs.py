import csv
import io
import json

import pytest

from api.briefs.model import Brief
from api.tools.citations.inputs import cite_brief, cite_file
from store import briefs
from store.errors import SecondsourceError
from tests.rig.places import ROOT
from tests.rig.processes import run, write_config

SAMPLE = ROOT / "data" / "citations.json"
SHEET = (ROOT / "data" / "citations.csv").read_text("utf-8")
HEADER, *LINES = SHEET.splitlines()


def resaved(edit=lambda row: row, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(map(edit, csv.reader(SHEET.splitlines())))
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        SHEET.encode(),
        resaved(delimiter=";").encode("utf-8-sig"),
        resaved(delimiter="\t").encode("utf-16"),
        resaved(quoting=csv.QUOTE_ALL, lineterminator="\r").encode(),
        resaved(lambda row: ["", *row[::-1], ""]).encode(),
        (
            'sep=;\r\n[Draft] 12" report, March;;\r\n;;\r\n' + resaved(delimiter=";") + ";;;;;;\r\n\r\n"
        ).encode(),
        "\n\n".join(
            ["Evidence ID,BRANDNAME,event_type,Observed At,source-name,Source URL ,Excerpt", *LINES]
        ).encode(),
        SAMPLE.read_text("utf-8").encode("utf-8-sig"),
    ],
    ids=["plain", "semicolons", "utf-16", "quoted", "margins", "title", "headings", "json"],
)
def test_the_way_a_file_was_saved_does_not_change_the_report(tmp_path, content):
    (tmp_path / "rows").write_bytes(content)
    assert cite_file(tmp_path / "rows") == cite_file(SAMPLE)


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("Title\n\n" + SHEET.replace("02-17", "02-30"), "invalid_observed_at", "Row 2 (line 5): observedAt"),
        (SHEET.replace(",Changelog", ", Changelog"), "invalid_row_shape", "Row 2 (line 3): sourceName"),
        (SHEET.replace("a call, ", "a call,\n"), "invalid_excerpt", "Row 1 (line 2): excerpt"),
        (f"{HEADER}\n{LINES[0].replace(chr(34), '')}", "invalid_row_shape", "column 8"),
        (f"{HEADER}\na,b", "invalid_row_shape", "Row 1 (line 2): eventType is missing"),
        (f"{HEADER},Notes\n{LINES[0]}", "invalid_row_shape", "unknown column 'Notes'"),
        (f"{HEADER},excerpt\n{LINES[0]}", "invalid_row_shape", "excerpt twice"),
        (SHEET.replace("brandName", ""), "invalid_row_shape", "lacks brandName"),
        (SHEET.rstrip('"\n'), "invalid_input", "Line 4 is not valid CSV"),
        (f"{LINES[0]}\n{HEADER}\n{LINES[1]}", "invalid_input", "above the header"),
        (HEADER, "invalid_row_count", "0 rows"),
        (SHEET + "x" * 200_000, "input_too_large", "limit"),
        ("a,b\n1,2", "invalid_input", "header row"),
        ("", "invalid_input", "empty"),
    ],
    ids=range(14),
)
def test_a_faulty_sheet_says_where(tmp_path, text, code, words):
    (tmp_path / "rows.csv").write_text(text, "utf-8")
    with pytest.raises(SecondsourceError) as caught:
        cite_file(tmp_path / "rows.csv")
    assert caught.value.code == caught.value.details["run"]["fatalError"] == code
    assert words in caught.value.message


def test_unreadable_files_get_the_catalogues_code(tmp_path):
    (tmp_path / "legacy.csv").write_bytes("題、無料。".encode("shift_jis"))
    (tmp_path / "cut.json").write_text('{"rows": [')
    for name in ("legacy.csv", "cut.json", "absent.json"):
        with pytest.raises(SecondsourceError, match=name) as caught:
            cite_file(tmp_path / name)
        assert caught.value.code == "invalid_input"


def brief_quoting(*urls):
    quote = {
        "kind": "quote",
        "quote": "Status | 402",
        "retrieved_at": "2026-03-09T14:05:00.987Z",
        "offset": 0,
    }
    evidence = [
        {**quote, "url": url, "publisher": "docs", "body_sha256": "0", "extractor": "1"} for url in urls
    ]
    return Brief(
        id="unguessable",
        question="Which status asks for payment?",
        type="x402_spec",
        answer="Status | 402",
        status="pass",
        fail_reasons=[],
        claims=[{"text": "Status | 402", "status": "confirmed", "tier": "official", "evidence": evidence}],
        counts={"claims": 1, "confirmed": 1, "consistent": 0, "unconfirmed": 0},
        charged=False,
        created_at="2026-03-09T14:05:01.000Z",
    )


def test_the_command_cites_a_stored_brief(tmp_path, store):
    brief = brief_quoting("https://a.example/1", "https://b.example/2")
    briefs.add(store, briefs.NewBrief(brief.id, 1.0, brief.type, "pass", 0.1, brief.model_dump_json()))
    done = run(write_config(tmp_path), "cite", "--brief", brief.id, "--json")
    report = json.loads(done.stdout)["report"]
    assert [(row["sourceUrl"], row["excerpt"], row["observedAt"]) for row in report["citations"]] == [
        ("https://a.example/1", "Status | 402", "2026-03-09T14:05:00Z"),
        ("https://b.example/2", "Status | 402", "2026-03-09T14:05:00Z"),
    ]
    assert (done.returncode, len(report["warnings"])) == (0, 2)
    assert brief.id not in done.stdout
    unknown = run(write_config(tmp_path), "cite", "--brief", "other", "--json")
    assert (unknown.returncode, json.loads(unknown.stdout)["error"]) == (2, "not_found")


def test_a_brief_may_quote_a_configured_http_source_with_a_warning():
    assert "not HTTPS" in cite_brief(brief_quoting("http://127.0.0.1:8000/a.md")).warnings[-1]


@pytest.mark.parametrize(
    ("urls", "code"), [([], "invalid_row_count"), (["https://u:p@a.example/"], "invalid_source_url")]
)
def test_a_brief_that_cannot_be_cited(urls, code):
    with pytest.raises(SecondsourceError) as caught:
        cite_brief(brief_quoting(*urls))
    assert caught.value.code == code


def test_the_command_reads_standard_input_and_exits_2_with_a_receipt(tmp_path):
    config = write_config(tmp_path)
    assert cite_file(SAMPLE).citation_markdown in run(config, "cite", "-", input=SHEET).stdout
    failed = run(config, "cite", "-", "--json", input=HEADER)
    assert (failed.returncode, json.loads(failed.stdout)["run"]["fatalError"]) == (2, "invalid_row_count")


def short_sheet(tmp_path, *rows, header="URL,Quote,Date"):
    (tmp_path / "short.csv").write_text("\n".join([header, *rows]), "utf-8")
    return cite_file(tmp_path / "short.csv")


@pytest.mark.parametrize(
    ("date", "time"),
    [
        ("2026-03-14", "00:00"),
        ("14 March 2026", "00:00"),
        ('"Mar 14th, 2026"', "00:00"),
        ("14.03.2026", "00:00"),
        ("3/14/26 9:30 PM", "21:30"),
        ("2026-03-14T10:30:00+01:00", "09:30"),
    ],
)
def test_a_sheet_of_url_quote_and_date_is_enough(tmp_path, date, time):
    [row] = short_sheet(tmp_path, f'https://Tides.example/a," High tide\nis at six. ",{date}').citations
    assert (row.observed_at, row.excerpt) == (f"2026-03-14T{time}:00Z", "High tide is at six.")
    assert (row.source_name, row.source_url) == ("tides.example", "https://Tides.example/a")


def test_a_short_sheet_settles_day_and_month_from_its_column_in_any_order(tmp_path):
    rows = ["https://a.example/1,One.,02/03/2026", "https://a.example/2,Two.,14/03/2026"]
    report = short_sheet(tmp_path, *rows)
    assert report.citations[0].observed_at == "2026-03-02T00:00:00Z"
    assert report == short_sheet(tmp_path, *rows[::-1])


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (["https://a.example/,One.,02/03/2026"], "Row 1 (line 2): date '02/03/2026' could be day first"),
        (["https://a.example/,One.,46095"], "'46095' is not a date"),
        (["https://a.example/,One."], "'' is not a date"),
        (["a.example/page,One.,2026-03-14"], "must start with https://"),
        (["https://a.example/,One.,2026-03-14"] * 2, "Row 2 (line 3): the row repeats row 1"),
    ],
)
def test_a_faulty_short_sheet_says_where(tmp_path, rows, words):
    with pytest.raises(SecondsourceError) as caught:
        short_sheet(tmp_path, *rows)
    assert words in caught.value.message


def test_a_saved_brief_is_cited_like_a_stored_one_even_inside_its_refusal(tmp_path):
    brief, path = brief_quoting("https://a.example/1"), tmp_path / "brief.json"
    for saved in (brief.model_dump(), {"error": "brief_not_verified", "brief": brief.model_dump()}):
        path.write_text(json.dumps(saved))
        assert cite_file(path) == cite_brief(brief)
    path.write_text(json.dumps(brief.model_dump(exclude={"answer"})))
    with pytest.raises(SecondsourceError, match="answer: Field required"):
        cite_file(path)


def test_the_output_of_check_gives_a_row_for_each_passage_that_verified_a_claim(tmp_path):
    config = write_config(tmp_path)
    request = {
        "text": "The fee is $5 [1]. The fee is $5 [1]. The deposit is $9 [1].",
        "sources": [{"id": "1", "text": "The fee is $5. The deposit is $50."}],
    }
    findings = run(config, "check", "-", "--json", input=json.dumps(request)).stdout
    report = json.loads(run(config, "cite", "-", "--json", input=findings).stdout)["report"]
    assert [(row["sourceUrl"], row["excerpt"]) for row in report["citations"]] == [
        ("urn:source:1", "The fee is $5.")
    ]
    assert "readers cannot open" in report["warnings"][-1]


def test_a_short_sheet_may_have_columns_of_its_own(tmp_path):
    row = "https://a.example/1,Hello,2026-03-14"
    assert short_sheet(tmp_path, f"ask Jo,{row}", header="Notes,URL,Quote,Date") == short_sheet(tmp_path, row)


def test_a_saved_time_with_an_offset_is_given_in_utc(tmp_path):
    saved = brief_quoting("https://a.example/1").model_dump()
    saved["claims"][0]["evidence"][0]["retrieved_at"] = "2026-03-09T19:35:00+05:30"
    (path := tmp_path / "brief.json").write_text(json.dumps(saved))
    assert cite_file(path).observed_at == "2026-03-09T14:05:00Z"
