"""A service with something on every page of the console. The pages and all the figures are invented."""

import asyncio
import math
import random
import re
import time
from contextlib import contextmanager, suppress
from html import unescape

from fastapi.testclient import TestClient

from api import config
from api.http.app import create_app
from api.service import Service
from crawler.facts import index
from crawler.pages.live import FetchFailed
from store import blocks, changes, following, sales, snapshots, terms
from store.offers import Offer
from tests.rig.processes import write_config
from tests.rig.publisher import Publisher

PROXY, NEW_PROXY = ("0x4020" + middle * 8 + "0002" for middle in ("a1b2", "c3d4"))
QUESTION = "In x402, which header does the server return the settlement result in?"
QUOTE = "In the PAYMENT-RESPONSE header, the server returns the settlement result."
HOSTILE = '<script>window.hacked=1</script><img src=x onerror="window.hacked=1">'

SPECIFICATION = f"""# Sample payment protocol

## Conventions

Field names are compared without regard to letter case. An intermediary forwards each field unchanged.
Examples are informative, and the prose takes precedence wherever the two appear to differ.

## Payment

In the `PAYMENT-SIGNATURE` header, the client sends the signed payment payload.
The `PAYMENT-SIGNATURE` header contains Base64-encoded JSON.

## Verification

The facilitator checks the signature first.
It MUST accept an amount that meets or exceeds the price.
The `/verify` endpoint never submits a transaction.

## Settlement

In the `PAYMENT-RESPONSE` header, the server returns the settlement result.
The transaction hash is included in the settlement result.
The `nonce` field is 32 bytes long.

### Example

```json
{{
  "scheme": "exact",
  "authorization": {{
    "spender": "{PROXY}",
    "amount": "10000"
  }}
}}
```
"""
GUIDE = """# Paying for a request

Picture a program that wants one paragraph of an almanac and has no account with anyone.
It simply asks, and learns from the refusal what the paragraph costs.

## The second try

The client sends the signed payment payload in the `PAYMENT-SIGNATURE` header.
The `PAYMENT-SIGNATURE` header is Base64-encoded JSON.
Keep the rest of the request exactly as it was, since you are buying that very thing.

## The receipt

The server returns the settlement result in the `PAYMENT-RESPONSE` header.
The settlement result includes the transaction hash.
The `nonce` field is 32 bytes long.
File the receipt somewhere safe, and read about [refunds](/refunds).
"""
NETWORKS = """# Networks

Each network has an identifier, and a facilitator lists those that it serves.

| Network | Identifier |
|---|---|
| Base | `eip155:8453` |
"""
WALLETS = "# Wallets\n\n" + " ".join(f"Wallet {n} keeps its key on a device of its own." for n in range(30))


class Desk:
    """A service that watches a publisher, filled in this process, as live fetches would fill it."""

    def __init__(self, folder, publisher, **sections):
        self.publisher = publisher
        self.config = write_config(folder, **{"sources": [publisher.source()], **sections})
        self.settings = config.load(self.config)
        self.app = create_app(self.settings)
        self.store = self.app.state.service.store

    def publish(self, path, body, *, reindex=True, **options):
        """Returns the id of the newest change."""
        url = self.publisher.put(path, body, **options)

        async def fetch(service):
            with suppress(FetchFailed):
                await service.live.fetch(url, arrived=time.monotonic(), deadline=time.monotonic() + 90)

        self._with_service(fetch)
        if reindex:
            index.rebuild(self.store, self.settings.sources)
        return changes.listing(self.store, limit=1)[0].id

    def ask(self, question):
        return self._with_service(lambda service: service.briefs.answer(question))

    def page(self, path):
        return snapshots.page(self.store, self.publisher.url + path)

    def _with_service(self, work):
        async def run():
            service = Service(self.settings)
            try:
                return await work(service)
            finally:
                await service.close()

        return asyncio.run(run())


@contextmanager
def opened(folder, **sections):
    with Publisher() as publisher:
        sections.setdefault("limits", {"brief_deadline": "90s"})
        desk = Desk(folder, publisher, **sections)
        with TestClient(desk.app, base_url="http://127.0.0.1") as desk.client:
            yield desk


def form_on(client, page, action):
    """The address and the hidden fields of the form on `page` whose action ends in `action`."""
    html = client.get(page).text
    address, inside = re.search(rf'action="([^"]*{re.escape(action)})"(.*?)</form>', html, re.S).groups()
    hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', inside)
    return address, {name: unescape(value) for name, value in hidden}


def submit(client, page, action, headers=None, **fields):
    address, hidden = form_on(client, page, action)
    return client.post(address, data=hidden | fields, headers=headers)


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", "", html)).split())


def fill_pages(desk):
    """Returns the ids of a material and a minor edit, and a brief that quoted the first one's old text."""
    for path, body in (("/guide/networks.md", NETWORKS), ("/guide/wallets.md", WALLETS)):
        desk.publish(path, body, reindex=False)
    desk.publish("/guide/faq.md", "# Questions\n\nAsk us anything at all about paying.", reindex=False)
    desk.publish("/guide/paying.md", GUIDE, reindex=False)
    desk.publish("/spec/protocol.md", SPECIFICATION)
    brief = desk.ask(QUESTION)
    desk.publish("/guide/networks.md", NETWORKS + "| Base Sepolia | `eip155:84532` |\n", reindex=False)
    minor = desk.publish("/guide/paying.md", GUIDE.replace("/refunds", "/guide/refunds.md"))
    edited = SPECIFICATION.replace("meets or exceeds", "exactly matches").replace(PROXY, NEW_PROXY)
    edited = edited.replace("`PAYMENT-RESPONSE`", "`PAYMENT-RECEIPT`").replace("32 bytes", "16 bytes")
    material = desk.publish("/spec/protocol.md", edited)
    desk.publish("/guide/wallets.md", "# Just a moment\n\nChecking your browser. Ray 81f", reindex=False)
    desk.publish("/guide/faq.md", "Busy", status=503, reindex=False)
    return material, minor, brief


def fill_chain(store, chain, seconds, fee):
    """An hour of readings, with one gap and one disputed block."""
    now, chance, count = time.time(), random.Random(seconds), 3600 // seconds
    gap, disputed = range(count * 40 // 100, count * 46 // 100), count * 3 // 4
    supply, readings = 4 * 10**15 * seconds, []
    for step in range(count):
        number, at = 1_000_000 + step, int(now) - (count - step) * seconds
        supply += chance.randrange(-(10**10), 11 * 10**9)
        value = int(fee * (1 + math.sin(step / count * 11) / 5 + chance.random() / 12))
        hashes = (f"0x{number:064x}", f"0x{number - 1:064x}")
        reply = blocks.Reply(
            "simulated-node-a", number, *hashes, at, value, 45_000_000, supply, "verified", at, at
        )
        other = reply._replace(operator="simulated-node-b", base_fee=value + (step == disputed))
        statuses = dict.fromkeys(blocks.VALUES, "confirmed")
        if step == disputed:
            statuses["base_fee"] = "disputed"
        if step not in gap:
            readings.append(blocks.Reading(number, (reply, other), statuses))
    following.advance(store, chain, 0)
    blocks.put(store, chain, readings)
    missing = following.Gap(1_000_000 + gap[0], 1_000_000 + gap[-1], "simulated-node-b", "it did not answer")
    following.open_gap(store, chain, missing, now)
    for operator in ("simulated-node-a", "simulated-node-b"):
        following.put_node(store, chain, following.NodeState(operator, now, None, number, *[None] * 3), {})


def fill_sales(store):
    """One delivered, one settled but undelivered, and one pending."""
    now = time.time()
    for n, status in enumerate(("delivered", "undelivered", "pending")):
        payer, nonce = f"0x{n + 7:x}" + "5e" * 19 + "0", f"0x{n:064x}"
        order = sales.Order(
            payer, nonce, nonce, nonce, "brief", "eip155:8453", PROXY, PROXY, 10**6, now + 600
        )
        sale = sales.claim(store, order, now - 900 * (3 - n), now + 60, lambda known: False)
        sales.hold(store, sale, "{}", None, now + 60)
        if status != "pending":
            sales.settle(store, sale, "0x" + f"{n}b" * 32, now)
        if status == "delivered":
            sales.mark_delivered(store, sale.id, now)


def fill_terms(store):
    usdc, url = "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913", "https://almanac.example/tides"
    for at, payee, amount in ((time.time() - 3600, PROXY, "10000"), (time.time(), NEW_PROXY, "25000")):
        offers = (Offer("exact", "eip155:8453", usdc, payee, amount),)
        terms.record(store, [terms.Observation(url, "capture", url, at, at, None, offers)])


def addresses(desk):
    """One of each kind of page."""
    page, held = desk.page("/spec/protocol.md"), desk.page("/guide/wallets.md")
    sha256 = snapshots.version(desk.store, page.version_id).body_sha256
    sections = ["changes", "pages", "conflicts", "chains", "ask", "reports", "sales", "terms", "crawl"]
    details = [
        f"changes/{desk.material}",
        f"changes/{desk.minor}",
        f"pages/{page.id}",
        f"pages/{page.id}/unreviewed",
        f"pages/{held.id}/suspect",
        f"compare?old=1&new={page.version_id}",
        f"bodies/{sha256}?quote=nonce",
        f"briefs/{desk.brief.id}",
        "reports/1",
        "chains/ethereum/1000225",
    ]
    return ["/console", *(f"/console/{path}" for path in sections + details)]
