"""Whether a delivered brief's claims still hold, by what the store has seen since. Nothing is fetched."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from api.briefs import _trail
from api.briefs._needs import Settings
from api.briefs._trail import Step
from api.briefs._verdicts import ClaimStanding, Standing, Verdict
from api.briefs.model import Brief, Claim, OnchainEvidence, QuoteEvidence
from api.briefs.onchain import MEASURES, claim_text, exact
from crawler.chain.networks import NETWORKS
from crawler.facts import documents, index
from crawler.facts.confirm import conflict
from crawler.facts.mentions import Mention
from crawler.pages.settings import source_of
from store import blocks, readings, snapshots
from store.clock import iso, parse_iso
from store.database import Store
from store.snapshots import Page

_REASONS = {
    "stands": "The passage is back as it was quoted.",
    "reworded": "The passage was reworded.",
    "removed": "The passage was removed from its page.",
    "withdrawn": "The passage is still there, but the text around it no longer lets it stand.",
    "recast": "The passage is still there, but under another heading, condition or column name.",
    "page_removed": "The page was removed.",
    "unreadable": "The publisher has not changed the passage, but this service would not quote it today.",
}
_ROUNDING = 0.001  # a brief gives its times in milliseconds


def standing(brief: Brief, store: Store, settings: Settings, now: float) -> Standing:
    """This reads and parses stored pages: call it off the event loop."""
    conflicts = index.conflicts(store) if brief.type == "x402_spec" else []
    claims = [_claim(claim, conflicts, store, settings, now) for claim in brief.claims]
    return Standing(id=brief.id, standing=_worst(claims).standing if claims else "unknown", claims=claims)


def _claim(
    claim: Claim, conflicts: Sequence[dict[str, Any]], store: Store, settings: Settings, now: float
) -> ClaimStanding:
    quotes = [item for item in claim.evidence if item.kind == "quote"]
    followed = [_quote(quote, store, settings, now) for quote in quotes]
    of_quotes = [verdict for verdict, _ in followed]
    if claim.status != "confirmed":
        others = [Verdict(standing="unknown", reason="This claim was not confirmed in the first place.")]
    elif claim.evidence[0].kind == "onchain":
        others = [_reading(claim.evidence[0], store)]
    else:
        # A quote's new wording may contradict the other quote, which is no second piece of news.
        told = {(verdict.url, verdict.now) for verdict in of_quotes}
        others = [each for each in _conflicts(quotes, conflicts, store) if (each.url, each.now) not in told]
    history = [turn for _, turns in followed for turn in turns]
    history += [verdict for verdict in others if verdict.standing == "changed"]
    verdict = _worst([*of_quotes, *others])
    if quotes and verdict.standing == "holds":
        reason = "Each quote still stands on its page, and no conflict with it is known."
        verdict = Verdict(standing="holds", reason=reason, as_of=verdict.as_of)
    elif verdict in of_quotes and any(each.standing == "holds" for each in of_quotes):
        verdict = verdict.model_copy(update={"reason": f"{verdict.reason} The other quote still stands."})
    history.sort(key=lambda turn: turn.changed_at or "")
    return ClaimStanding(**dict(verdict), text=claim.text, quotes=of_quotes, history=history)


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Of two changes the earlier, and of two that hold the one that was read longer ago."""
    order = ("changed", "unknown", "holds")
    return min(verdicts, key=lambda v: (order.index(v.standing), v.changed_at or v.as_of or ""))


def _quote(
    quote: QuoteEvidence, store: Store, settings: Settings, now: float
) -> tuple[Verdict, list[Verdict]]:
    """How it stands, and its turns so far."""
    since = parse_iso(quote.retrieved_at) + _ROUNDING
    page = _trail.page_of(store, quote.url)
    quoted = page and _trail.version_at(store, page, since, quote.body_sha256)
    if not (page and quoted and source_of(page.url, settings.sources)):
        reason = "This service no longer watches the page."
        return Verdict(standing="unknown", reason=reason, url=quote.url, was=quote.quote), []
    page, steps = _trail.follow(store, page, quoted, quote.quote, since)
    verdict, turns = _judged(quote, page, steps)
    if verdict.standing == "holds" and (doubt := _doubt(page, now - settings.crawl.stale_after)):
        verdict = verdict.model_copy(update={"standing": "unknown", "reason": doubt})
    for original in _originals(quote.url, store, settings) if verdict.standing != "changed" else ():
        # A copy that lags behind its original confirms nothing.
        if (then := _trail.version_at(store, original, since)) and _trail.places(store, then, quote.quote):
            theirs, their_turns = _judged(quote, *_trail.follow(store, original, then, quote.quote, since))
            turns += their_turns
            if theirs.standing == "changed":
                reason = f"The quoted page is a copy, and its original has changed. {theirs.reason}"
                return theirs.model_copy(update={"reason": reason}), turns
    return verdict, turns


def _judged(quote: QuoteEvidence, page: Page, steps: Sequence[Step]) -> tuple[Verdict, list[Verdict]]:
    def told(step: Step) -> Verdict:
        verdict = Verdict(standing="holds", reason=_REASONS[step.fate], url=page.url, was=quote.quote)
        if step.fate == "unreadable":
            verdict.standing = "unknown"
        elif step.fate != "stands":
            verdict.standing, verdict.change, verdict.now = "changed", step.fate, step.now
        return verdict

    turns = [told(step).model_copy(update={"changed_at": iso(step.at)}) for step in steps[1:]]
    verdict = told(steps[-1])
    # A brief's own fetch counts, though the store does not note each one.
    verdict.as_of = iso(
        max(page.last_success_at or 0, parse_iso(quote.retrieved_at), steps[-1].at - _ROUNDING)
    )
    if verdict.standing == "holds":
        verdict.reason = "The passage still stands as it was quoted."
    for turn in reversed(turns):
        if turn.standing != "changed":
            break
        verdict.changed_at = turn.changed_at
    return verdict, turns


def _doubt(page: Page, stale_before: float) -> str | None:
    """Why the latest good snapshot may not be the page as it is."""
    if (page.last_success_at or 0) < stale_before:
        return "The passage stood when its page was last read, but that is too long ago to tell."
    if page.misses:
        return "The page was missing at the last crawl. It may come back."
    if page.status == "suspect":
        return "The page now gives something that may be an error page, which has not been accepted."
    return None


def _originals(url: str, store: Store, settings: Settings) -> list[Page]:
    addresses = {address for address, _ in documents.originals(url, settings.sources)}
    known = snapshots.page_states(store, 0, 0) if addresses else []
    pages = (snapshots.page(store, each.url) for each in known if documents.address(each.url) in addresses)
    return [page for page in pages if page and source_of(page.url, settings.sources)]


def _conflicts(
    quotes: Sequence[QuoteEvidence], conflicts: Sequence[dict[str, Any]], store: Store
) -> Iterator[Verdict]:
    """One for each conflict in which a quote of the claim takes a side."""
    ours = {quote.quote: quote for quote in quotes}
    for found in conflicts:
        sides = [(side["url"], side["quote"]) for side in found["sides"]]
        # The same words on another page may have another scope.
        own = next(((url, words) for url, words in sides if _is_ours(url, ours.get(words), store)), None)
        if own is None:
            continue
        mine, rivals = _places_now(*own, store), []
        for url, words in sides:
            # The index may be behind a page that a brief has fetched since.
            if words not in ours and (theirs := _places_now(url, words, store)):
                page = snapshots.page(store, url)
                assert page is not None
                on_our_side = not any(conflict(a, b) for a in mine for b in theirs)
                rivals.append((on_our_side, _trail.first_seen(store, page, words), url, words))
        if mine and rivals:
            _, seen_at, url, words = min(rivals)
            verdict = Verdict(standing="unknown", reason="Another passage contradicts it.", url=url)
            verdict.was, verdict.now = own[1], words
            if seen_at > parse_iso(ours[own[1]].retrieved_at):
                verdict.standing, verdict.change, verdict.changed_at = "changed", "conflict", iso(seen_at)
            yield verdict


def _is_ours(url: str, quote: QuoteEvidence | None, store: Store) -> bool:
    page = quote and _trail.page_of(store, quote.url)
    return page is not None and documents.address(page.url) == documents.address(url)


def _places_now(url: str, words: str, store: Store) -> list[Mention]:
    current = snapshots.snapshot(store, url)
    return _trail.places(store, snapshots.version(store, current.version_id), words) if current else []


def _reading(cited: OnchainEvidence, store: Store) -> Verdict:
    """The claim is about one block, so later blocks do not change it. Only a reorg does."""
    network = NETWORKS[cited.chain]
    name, measure = next(item for item in MEASURES.items() if item[1].method == cited.method)
    block = f"{network.title} block {cited.block}"
    rows, _ = readings.page(store, cited.chain, cited.block, cited.block)
    now = None
    if rows and rows[0][name]["status"] == "confirmed":
        [row] = rows
        value = exact(int(row[name]["value"]), measure.decimals)
        if (row["hash"], value) == (cited.block_hash, cited.value):
            final = "is final" if row["finality"] == "finalized" else "is not yet known to be final"
            reason = f"{block} stands as it was read, and {final}. Later blocks have their own values."
            return Verdict(standing="holds", reason=reason, as_of=max(n["header_at"] for n in row["nodes"]))
        now = claim_text(network, name, [cited.model_copy(update={"value": value})])
    if orphaned_at := blocks.orphaned_at(store, cited.chain, cited.block, cited.block_hash):
        return Verdict(
            standing="changed",
            reason=f"A reorg replaced {block}.",
            change="reorg",
            changed_at=iso(orphaned_at),
            was=claim_text(network, name, [cited]),
            now=now,
        )
    return Verdict(standing="unknown", reason=f"The nodes' latest readings do not confirm {block} as cited.")
