"""The front page and a brief's page, over HTTP and in Chromium, and `verify` on a brief's address."""

import json

import pytest
from typer.testing import CliRunner

from api.briefs.model import Brief
from api.cli.main import app
from tests.api.buying.conftest import ASKED, BROWSER, HEADER, TOKEN, bought, edit
from tests.rig.browser import chromium
from tests.rig.facilitator import Market, decoded, header
from tests.rig.shop import running_app

TAG = '"><script>alert(1)</script>'
# The lowest contrast of any text against the background that it is drawn on (WCAG 2).
CONTRAST = """() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(part => part / 255)
    .map(part => part <= .04045 ? part / 12.92 : ((part + .055) / 1.055) ** 2.4)
    .reduce((sum, part, index) => sum + part * [.2126, .7152, .0722][index], .05);
  const behind = node => node === null ? "rgb(255, 255, 255)"
    : getComputedStyle(node).backgroundColor.endsWith(", 0)") ? behind(node.parentElement)
    : getComputedStyle(node).backgroundColor;
  return Math.min(...[...document.body.querySelectorAll("*")]
    .filter(node => [...node.childNodes].some(child => child.nodeType === 3 && child.data.trim()))
    .map(node => light(getComputedStyle(node).color) / light(behind(node)))
    .map(ratio => Math.max(ratio, 1 / ratio)));
}"""


@pytest.mark.parametrize(
    ("accept", "is_page"),
    [("*/*", False), ("application/json, text/html", False), ("text/html;q=0", False), ("TEXT/HTML", True)],
)
def test_programs_get_what_they_always_got(shop, accept, is_page):
    brief = bought(shop)
    for path in ("/", brief["url"], "/briefs/none"):
        reply = shop.get(path, headers={"Accept": accept})
        assert reply.headers["Content-Type"].startswith("text/html") == is_page
    assert reply.status_code == 404
    assert shop.get(f"{brief['url']}?format=json", headers=BROWSER).json() == brief


def test_a_paid_briefs_page_has_its_transaction_and_nothing_of_anyone_else(configure):
    with (
        Market() as market,
        running_app(configure(payment=market.settings(), operator={"token": "sesame"})) as shop,
    ):
        buyer, challenge = market.buyer(), shop.get("/brief").json()
        mine, other = (
            shop.get("/brief", params={"q": question}, headers=header(buyer.pay(challenge)))
            for question in ("What is the gas price on Base?", ASKED)
        )
        brief = mine.json()
        assert brief["url"] == f"https://briefs.example/briefs/{brief['id']}"
        page, front = (shop.get(path, headers=BROWSER | TOKEN) for path in (f"/briefs/{brief['id']}", "/"))
    ours, theirs = (decoded(reply.headers["PAYMENT-RESPONSE"])["transaction"] for reply in (mine, other))
    reading = brief["claims"][0]["evidence"][1]
    assert all(text in page.text for text in (ours, brief["url"], reading["node"], reading["block_hash"]))
    assert (page.headers["Referrer-Policy"], page.headers["Cache-Control"]) == ("no-referrer", "no-store")
    assert "$1.00" in front.text
    for secret in (theirs, other.json()["id"], ASKED, buyer.address[2:], "sesame", "127.0.0.1"):
        assert secret.lower() not in (page.text + front.text).lower()


def test_a_page_names_the_models_the_notice_and_other_questions(shop):
    more = {"models": {"ranker": "abc123"}, "notice": "Made <without> models.", "suggestions": ["Is A & B?"]}
    failed = Brief(**bought(shop) | more | {"id": "f" * 32, "status": "fail", "fail_reasons": ["No <luck>."]})
    shop.call(shop.service.briefs.save(failed))
    page = shop.get(f"/briefs/{failed.id}", headers=BROWSER).text
    assert all(
        text in page for text in ("abc123", "&lt;without&gt;", "/?q=Is%20A%20%26%20B%3F", "&lt;luck&gt;")
    )
    assert "Verified brief" not in page


def test_verify_takes_a_briefs_address_and_asks_its_seller_for_old_bodies(shop, configure, publisher):
    def verify(address):
        return CliRunner().invoke(app, ["--config", str(configure()), "verify", address, "--json"])

    brief = bought(shop)
    edit(shop.service, publisher, "guide.md", "your own copy", "a second copy")
    for address in (brief["url"], f"{brief['url']}/#claim-1"):
        findings = json.loads(verify(address).stdout)
        assert (findings["passed"], findings["coverage_gaps"][0]["status"]) == (True, "PAGE CHANGED")
    moved = publisher.put("/moved", "", status=301, headers={"Location": "https://briefs.example/"})
    for address, code in {
        f"{shop.url}/briefs/{'0' * 32}": "brief_unavailable",
        "http://": "brief_unavailable",
        moved: "brief_unavailable",
        f"{shop.url}/health": "invalid_brief",
        publisher.put("/briefs/another", json.dumps(brief)): "invalid_brief",
    }.items():
        assert verify(address).exception.code == code
    publisher.remove("/moved")
    publisher.remove("/briefs/another")


def test_from_a_question_to_a_changed_brief_in_a_browser(shop, publisher):
    with chromium() as browser:
        page, complaints = browser.new_page(viewport={"width": 390, "height": 800}), []
        page.on("console", lambda message: complaints.append(message.text))

        def looks_right():
            assert page.locator("script, img").count() == 0
            for media, scheme in (("screen", "light"), ("screen", "dark"), ("print", "dark")):
                page.emulate_media(media=media, color_scheme=scheme)
                assert page.evaluate("document.documentElement.scrollWidth") <= 390
                assert page.evaluate(CONTRAST) >= 4.5
            page.emulate_media(media="screen")

        page.goto(shop.url)
        page.get_by_label("Can your question be answered?").fill(TAG)
        page.keyboard.press("Enter")
        assert page.get_by_role("status").inner_text().startswith(("Refused.", "Unlikely to pass."))
        assert page.input_value("#q") == TAG
        looks_right()
        page.locator("#examples a").first.click()
        page.get_by_role("button", name="Get the brief").click()
        assert "Every claim still holds" in page.inner_text("#standing")

        brief = bought(shop, f"{ASKED} <x402>")
        edit(shop.service, publisher, "guide.md", "TOLL-VOUCHER header.", f"TOLL-TICKET header `{TAG}`.")
        page.goto(brief["url"])
        assert page.inner_text("h1") == brief["question"]
        assert "The evidence for this answer has changed" in page.inner_text("#standing")
        assert page.locator("#claim-1 mark").all_inner_texts() == [HEADER, HEADER]
        assert page.locator("#claim-1 ins").first.inner_text() == "TOLL-TICKET"
        shown = page.inner_text("#claim-1")
        assert all(text in shown for text in (TAG, "<img src=x", "Keep your own copy of it.", "Paying"))
        assert page.locator(f"#claim-1 a[href^='{publisher.url}/spec.md#:~:text=']").count() == 1
        looks_right()
        assert complaints == []
