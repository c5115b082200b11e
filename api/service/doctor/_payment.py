"""Whether a sale could be made."""

from api.config.settings import Settings
from api.service.doctor._check import Check
from store.database import Store


async def checks(settings: Settings, store: Store) -> list[Check]:
    if settings.payment is None:
        return []
    from api.payment.gate import Gate

    gate = Gate(store, settings.payment, settings.chains)
    try:
        problems = await gate.problems()
    finally:
        await gate.close()
    failed = [Check("payment", "failed", problem, "Check [payment].") for problem in problems]
    return failed or [
        Check("payment", "ok", "the facilitator takes this network, and a node can look up sales")
    ]
