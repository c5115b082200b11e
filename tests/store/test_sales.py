from store import sales

ORDER = sales.Order(
    "0xpayer", "0xnonce", "payment", "request", "brief", "eip155:8453", "0xusdc", "0xus", 7, 900
)


def claim(store, now=100, reclaimable=False, **changes):
    return sales.claim(store, sales.Order(**vars(ORDER) | changes), now, now + 60, lambda sale: reclaimable)


def test_a_worker_whose_claim_was_taken_over_can_change_nothing(store):
    first = claim(store)
    assert claim(store) is None
    second = claim(store, reclaimable=True)
    assert not sales.hold(store, first, '"first"', None, 200)
    sales.abandon(store, first)
    assert sales.hold(store, second, '"second"', None, 200)
    sales.abandon(store, second)
    assert (sales.unresolved(store)[0].state, sales.result(store, second)) == ("pending", '"second"')


def test_a_settled_sale_stays_as_it_was_first_recorded(store):
    sale = claim(store)
    sales.hold(store, sale, "{}", None, 200)
    sales.settle(store, sale, "0xfirst", 110)
    sales.settle(store, sale, "0xsecond", 120)
    sales.leave_pending(store, sale, None, "late reply")
    sales.expire(store, sale, 130)
    found = sales.find(store, ORDER.payer, ORDER.nonce)
    assert (found.state, found.transaction_hash, found.resolved_at) == ("settled", "0xfirst", 110)


def test_the_cap_covers_one_day(store):
    shown = [
        sales.fail(store, claim(store, nonce=str(now)), "no", now, 2) for now in (1, 2, 3, 1 + sales.DAY)
    ]
    assert shown == [True, True, False, True]


def test_old_sales_that_need_attention_are_reported_and_never_pruned(store):
    pending, undelivered, delivered, failed = (claim(store, nonce=nonce) for nonce in "abcd")
    for sale in (pending, undelivered, delivered):
        sales.hold(store, sale, "{}", None, 200)
    for sale in (undelivered, delivered):
        sales.settle(store, sale, "0xhash", 110)
    sales.mark_delivered(store, delivered.id, 111)
    sales.fail(store, failed, "brief_not_verified", 110, 5)
    assert sales.summary(store, 0)["revenue"] == "14"

    sales.prune(store, 10**9)
    summary = sales.summary(store, 10**9)
    assert [summary[name] for name in ("pending", "undelivered", "delivered", "revenue")] == [1, 1, 0, "0"]
    assert [sale["id"] for sale in summary["attention"]] == [undelivered.id, pending.id]
    assert [sale["status"] for sale in sales.listing(store)] == ["delivered", "undelivered", "pending"]
