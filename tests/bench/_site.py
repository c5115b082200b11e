"""The origin, in a process of its own so that serving it never delays the client that holds the clock."""

from contextlib import contextmanager
from functools import cache
from multiprocessing import get_context
from multiprocessing.managers import BaseManager

from crawler.text.markdown import to_html
from tests.bench._meters import Client
from tests.evaluation import DATA, rows
from tests.rig.places import shared
from tests.rig.processes import wait_for, write_config
from tests.rig.publisher import Publisher

PAGES = 1000
DELAY = 0.05
REPEATED = "Which header carries the payment in x402 v2?"
ONCHAIN = "What is the gas price on Base?"


@cache
def _rendered():
    files = sorted(shared("corpus/x402").rglob("*.md*"))
    return files, [to_html(file.read_text()) for file in files]


class _Site(Publisher):
    def address(self):
        return self.url

    def answer_in(self, seconds):
        self.delay = seconds

    def publish(self, pages=PAGES, revision=1, leaving=()):
        """The documents of the x402 repository as HTML, cycled, with the page's number in each paragraph.

        Each page has a navigation of one link a document, a footer and a strong ETag.
        A revision changes one number on every page but those in `leaving`.
        """
        self.requests.clear()
        files, documents = _rendered()
        nav = "".join(f'<li><a href="/page/{n}">{file.stem}</a></li>' for n, file in enumerate(files))
        for n in range(pages):
            main = documents[n % len(documents)].replace("<p>", f"<p>Page {n}: ")
            page = (
                f"<!doctype html><html><head><title>Docs</title></head><body><nav><ul>{nav}</ul></nav>"
                f"<main>{main}<p>The limit is {revision}.</p></main><footer>Samples</footer></body></html>"
            )
            if f"/page/{n}" not in leaving:
                self.put(f"/page/{n}", page.encode())


class _Host(BaseManager):
    pass


_Host.register("Site", _Site)


@contextmanager
def origin():
    shared("corpus/x402")  # if it is missing, say so from this process
    with _Host(ctx=get_context("spawn")) as host:
        yield host.Site()


def configure(folder, site, **sections):
    """With no models, unless `models` is given: their share is measured apart."""
    return write_config(folder, sources=[site.source()], **{"models": {"folder": "none"}, **sections})


def questions():
    """Every answerable x402 question in the test data, once."""
    asked = (row["q"] for path in sorted(DATA.glob("spec*.jsonl")) for row in rows(path))
    return [question for question in dict.fromkeys(asked) if question != REPEATED]


def wait_until_following(server):
    with Client(server.url) as client:
        wait_for(lambda: client.ask(ONCHAIN).status == 200, "an on-chain brief")
