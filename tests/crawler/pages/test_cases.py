"""Small pages that crawlers are known to misread. All are served at once, each in a folder of its own."""

import base64
import json

import pytest

from store.database import Store
from tests.crawler.pages.conftest import Site
from tests.rig.places import ROOT
from tests.rig.publisher import Publisher

CASES = [json.loads(line) for line in (ROOT / "tests/data/pages.jsonl").read_text().splitlines()]


def serve(site, case, pages):
    for path, page in pages.items():
        text = page.get("text", "").replace("{url}", f"{site.url}/{case['id']}")
        text = text.replace("url=/", f"url=/{case['id']}/")
        site.put(case["id"] + path, text or base64.b64decode(page["base64"]), page["headers"]["Content-Type"])


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Publisher() as publisher, Store(tmp_path_factory.mktemp("cases") / "store.db") as store:
        site = Site(publisher, store)
        listed = [case["id"] + path for case in CASES if "start" not in case for path in case["before"]]
        entries = "".join(f"<url><loc>{site.url}/{path}</loc></url>" for path in listed)
        starts = [f"{site.url}/{case['id']}{case['start']}" for case in CASES if "start" in case]
        site.configure(start=[site.put("/sitemap.xml", f"<urlset>{entries}</urlset>"), *starts])
        for stage in ("before", "after"):
            for case in CASES:
                serve(site, case, case.get(stage, {}))
            site.crawl()
        yield site


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_page_is_stored_as_it_reads(crawled, case):
    folder, expected = f"/{case['id']}", case["expect"]
    for path, strings in expected.get("contains", {}).items():
        assert [each for each in strings if each not in crawled.body(folder + path)] == []
    for path, strings in expected.get("lacks", {}).items():
        assert [each for each in strings if each in crawled.body(folder + path)] == []
    stored = [path.removeprefix(folder) for path in crawled.states() if path.startswith(f"{folder}/")]
    assert stored == expected.get("pages", list(case["before"]))
    weights = {change.url.removeprefix(crawled.url): change.weight for change in crawled.changes()}
    changed = {path: weights[folder + path] for path in stored if folder + path in weights}
    assert changed == expected.get("change", {})
