import pytest

from crawler.pages.suspicion import suspect
from crawler.text.extract import extract

SMALL = "# Headers\n\nThe server sends the price in a header. The client answers with a signature."
SUGGESTIONS = "".join(f"\n\nYou may like guide {n}, on another subject." for n in range(100))


def reason(old, new):
    texts = [text and extract(text.encode(), "text/markdown", "http://h/a") for text in (old, new)]
    found = suspect(*texts, new.encode())
    return found and found.reason


@pytest.mark.parametrize(
    ("new", "kind"),
    [
        ("# 404", "not-found"),
        ("# Headers\n\nSorry, the page you were looking for doesn’t exist.", "not-found"),
        ("Error 404: Not Found", "not-found"),
        ("404 | This page could not be found.", "not-found"),
        ("Oops! We couldn't find that page, but here are others that you may want to read.", "not-found"),
        ("# Page Not Found" + SUGGESTIONS, "not-found"),
        ("# Just a moment...\n\nEnable JavaScript and cookies to continue", "challenge"),
        ("Checking your browser before accessing the site. Ray ID: 81f", "challenge"),
        ("# docs.example\n\nVerifying you are human. This may take a few seconds.", "challenge"),
        ("# Sign in\n\nEmail, password, or single sign-on through your own organisation.", "login"),
        ("Please log in to continue reading this documentation on our developer portal.", "login"),
        ("You must be signed in to view this page.", "login"),
        ("# 503 Service Temporarily Unavailable\n\nnginx", "error"),
        ("Something went wrong on our end, and our engineers have been told.", "error"),
        ("We are currently down for maintenance", "error"),
        ("Application error: a client-side exception has occurred", "error"),
        ("Loading…", "shell"),
        ("You need to enable JavaScript to run this app.", "shell"),
    ],
)
def test_a_notice_is_held_even_where_the_page_was_no_longer_than_it(new, kind):
    assert kind in reason(SMALL, new)
    assert len(new) > 600 or kind in reason(None, new)


@pytest.mark.parametrize(
    "new",
    [
        "# Headers\n\nThe server sends the price in a header.",
        "# Headers\n\nThe client answers with a signature.",
        "# Headers\n\nThe server sends the amount in the body. The client answers with a proof.",
        SMALL + "\n\n## Not found\n\nTry again later.",
    ],
)
def test_an_ordinary_edit_of_a_small_page_is_not(new):
    assert reason(SMALL, new) is None


@pytest.mark.parametrize(
    "new",
    [
        "# Headers\n\nWir sind gleich wieder für Sie da.",
        "# Headers\n\nWithdrawn.",
        "# Fees\n\nEverything here was rewritten, and shares no words with what stood before.",
        "# Headers\n\nAn unknown resource is answered with 404 Not Found.",
        "# Headers\n\nError handling is left to the client.",
        "# Sign in with X\n\nA wallet proves that it paid before.",
        "# 402 Payment Required\n\nThe server wants payment.",
        "# Errors\n\n| Status | Meaning |\n|---|---|\n| 404 | Not found |",
    ],
)
def test_other_text_in_its_place_may_be_a_rewrite(new):
    assert reason(SMALL, new) == "most of its text went at once"
    assert reason(None, new) is None


def test_text_without_spaces_is_judged_alike():
    old = "伝票は四十五分後に失効します。中継者は二パーセントを受け取ります。"
    assert reason(old, old.replace("四十五", "三十")) is None
    assert "most of its text" in reason(old, "ただいまメンテナンス中です。しばらくお待ちください。")


def test_a_long_page_may_lose_half_but_not_most():
    steps = [f"Step {n} is recorded in ledger {n * 7}." for n in range(100)]
    assert reason(" ".join(steps), " ".join(steps[:50])) is None
    assert "shrank" in reason(" ".join(steps), " ".join(steps[:15]))
    assert "shrank" in reason(" ".join(steps[:8]), "Seite fehlt.")
