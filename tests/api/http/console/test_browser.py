"""The real server, in Chromium."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from store import reviews
from tests.api.http.console import scene
from tests.rig.browser import chromium
from tests.rig.processes import serving

TOKEN = "a token for the browser"
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}

# The text on the page whose contrast with what lies behind it is under WCAG's 4.5 to 1.
FAINT = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour;
  };
  return [...document.querySelectorAll("body *")]
    .filter((e) => !e.closest(".unseen"))
    .filter((e) => [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim()))
    .filter((e) => Math.abs(Math.log(light(getComputedStyle(e).color) / light(behind(e)))) < Math.log(4.5))
    .map((e) => e.textContent);
}"""
# Cards clip what they hold, so the page's own width would not show all that sticks out.
OFF_SCREEN = """() => [...document.querySelectorAll("body *")]
  .filter((e) => !e.closest(".unseen") && e.getBoundingClientRect().right > innerWidth + 1)
  .map((e) => e.outerHTML.slice(0, 80))"""
UNLABELLED = """() => [...document.querySelectorAll("input:not([type=hidden]), textarea, select")]
  .filter((e) => !e.labels.length && !e.ariaLabel).map((e) => e.name)"""


@pytest.fixture(scope="module")
def site(filled):
    guarded = filled.config.with_name("guarded.toml")
    guarded.write_text(f'{filled.config.read_text()}operator = {{token = "{TOKEN}"}}\n')
    with chromium() as browser, serving(guarded, "--no-jobs") as server:
        yield browser, server.url


def log_in(tab):
    tab.get_by_label("Operator’s token").fill(TOKEN)
    tab.keyboard.press("Enter")


@pytest.fixture
def tab(site):
    """Logged in by keyboard. A blocked resource or a script's error fails the test."""
    browser, url = site
    with closing(browser.new_context(base_url=url, viewport=DESKTOP, has_touch=True)) as context:
        context.set_default_timeout(90_000)
        tab, complaints = context.new_page(), []
        tab.on("console", lambda message: complaints.append(message.text))
        tab.on("pageerror", lambda error: complaints.append(str(error)))
        tab.goto("/console/changes")
        log_in(tab)
        tab.get_by_role("heading", name="Review queue").wait_for()
        tab.wait_for_load_state()
        yield tab
        assert [text for text in complaints if "status of 40" not in text] == []


def test_every_page_fits_a_phone_and_is_legible_in_light_and_dark(tab, filled):
    tab.set_viewport_size(PHONE)
    for address in scene.addresses(filled):
        assert tab.goto(address).status == 200
        assert tab.evaluate(OFF_SCREEN) == tab.evaluate(UNLABELLED) == [], address
        backgrounds = set()
        for scheme in ("light", "dark"):
            tab.emulate_media(color_scheme=scheme)
            assert tab.evaluate(FAINT) == [], (address, scheme)
            backgrounds.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2


def test_a_diff_opens_on_its_first_change_and_a_quote_on_its_highlight(tab, filled):
    def in_view(selector):
        box = tab.locator(selector).first.bounding_box()
        return box["y"] >= 0 and box["y"] + box["height"] <= tab.viewport_size["height"]

    for size in (DESKTOP, PHONE):
        tab.set_viewport_size(size)
        tab.goto(f"/console/changes/{filled.material}")
        assert in_view("del") and in_view("ins")
    tab.goto(f"/console/briefs/{filled.brief.id}")
    tab.locator(".quote", has_text=scene.QUOTE).get_by_role("link").first.click()
    tab.wait_for_url("**/console/bodies/**")
    assert tab.locator("mark").inner_text() == scene.QUOTE
    assert in_view("mark")


def test_a_change_is_reviewed_by_keyboard_alone(tab, filled):
    for key in "jjjjk":  # the suspect version, three changes, and one back
        tab.keyboard.press(key)
    tab.keyboard.press("Enter")
    tab.wait_for_url(f"**/console/changes/{filled.minor}")
    tab.keyboard.press("r")
    tab.keyboard.type("just a link, 1 of 2")
    for key in ("Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    tab.get_by_role("button", name="Add this note").wait_for()
    assert [review.note for review in reviews.of_change(filled.store, filled.minor)] == [
        "just a link, 1 of 2"
    ]
    tab.wait_for_load_state()
    tab.keyboard.press("3")
    tab.wait_for_url("**/console/pages")


def test_another_site_cannot_post_with_the_operators_login(tab, site, filled):
    """A second port of this host is sent the cookie. It is given the form's token too."""
    tab.goto(f"/console/changes/{filled.material}")
    token = tab.locator("[name=form_token]").input_value()
    action = f"{site[1]}/console/changes/{filled.material}/review"
    form = (
        f'<form method="post" action="{action}"><button name="form_token" value="{token}">Go</button></form>'
    )
    tab.goto(filled.publisher.put("/elsewhere.html", form))
    tab.get_by_role("button").click()
    assert "cross_site_post" in tab.get_by_role("alert").inner_text()
    assert reviews.of_change(filled.store, filled.material) == []


def test_a_note_outlives_a_service_that_is_down_and_a_login_that_ended(tab, filled):
    note, box = "First line\n\nthird line", tab.get_by_label("Note")
    tab.goto("/console/changes/1")
    box.fill(note)
    tab.route("**/review", lambda route: route.abort("connectionrefused"), times=1)
    tab.get_by_role("button", name="Mark reviewed").click()
    tab.wait_for_url("chrome-error://**")
    tab.goto("/console/changes/1")
    expect(box).to_have_value(note)
    tab.context.clear_cookies()
    tab.get_by_role("button", name="Mark reviewed").click()
    tab.get_by_label("Operator’s token").fill("mistyped")
    tab.keyboard.press("Enter")
    tab.get_by_role("alert").wait_for()
    log_in(tab)
    tab.get_by_role("button", name="Send it again").wait_for()
    assert TOKEN not in tab.content() and reviews.of_change(filled.store, 1) == []
    tab.get_by_role("button", name="Send it again").click()
    tab.wait_for_url("**/console/changes/1")
    assert [review.note for review in reviews.of_change(filled.store, 1)] == [note]
    expect(box).to_have_value("")
    tab.get_by_role("button", name="Undo").click()
    expect(tab.get_by_text("undone")).to_be_visible()


def test_logging_in_keeps_a_links_quote_and_a_typed_question(tab, filled):
    tab.goto(f"/console/briefs/{filled.brief.id}")
    link = tab.get_by_role("link", name="stored body").first.get_attribute("href")
    tab.context.clear_cookies()
    tab.goto(link)
    log_in(tab)
    expect(tab.locator("mark:target")).to_be_in_viewport(timeout=90_000)
    tab.goto("/console/ask")
    tab.get_by_label("Question").fill("Is 2 < 3 & “so”?")
    tab.get_by_label("Type").select_option("eth_gas")
    tab.context.clear_cookies()
    tab.get_by_role("button", name="Ask", exact=True).click()
    log_in(tab)
    assert tab.get_by_label("Question").input_value() == "Is 2 < 3 & “so”?"
    assert tab.get_by_label("Type").input_value() == "eth_gas"


def test_accept_shows_that_it_is_at_work_and_ignores_a_second_click(tab, filled):
    tab.goto(f"/console/pages/{filled.page('/guide/wallets.md').id}/suspect")
    clicked_twice = """(button) => {
      const posted = [];
      addEventListener("submit", (event) => {
        posted.push(!event.defaultPrevented);
        event.preventDefault();
      });
      button.click();
      button.click();
      return [posted, button.textContent];
    }"""
    assert tab.get_by_role("button", name="Accept").evaluate(clicked_twice) == [[True, False], "Accepting…"]


def test_a_phone_shows_the_whole_question_and_a_tapped_value(tab, filled):
    tab.set_viewport_size(PHONE)
    tab.goto(f"/console/briefs/{filled.brief.id}")
    expect(tab.get_by_role("heading", name=scene.QUESTION)).to_be_in_viewport(ratio=1)
    tab.goto("/console/chains?period=6h")
    supply = tab.locator("#ethereum .chart", has_text="USDC supply")
    plot = supply.get_by_role("img").first
    width = plot.bounding_box()["width"]
    assert width > 0.8 * PHONE["width"]
    plot.tap(position={"x": width * 0.85, "y": 30})
    expect(supply.locator("output")).to_have_text(re.compile(r"\d\d:\d\d UTC: 48,000,[\d,.]+ USDC"))
