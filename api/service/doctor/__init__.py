"""Check the configuration, the store and each outside service, and say what to mend. One module a subject."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from api import config
from api.service.doctor import _backups, _chains, _configuration, _network, _payment, _sources, _store
from api.service.doctor._check import Check
from store.database import Store

__all__ = ["Check", "examine"]


async def examine(path: Path | None) -> list[Check]:
    """A configuration that cannot be loaded raises ConfigError. Any other fault is one failed check."""
    settings = config.load(path)
    checks = _configuration.checks(settings, config.locate(path)) + _store.checks(settings.store.path)
    checks += _backups.checks(settings)
    # A scratch store, so that these run even when the real one is broken, and leave no trace in it.
    with TemporaryDirectory() as folder, Store(Path(folder) / "scratch.db") as scratch:
        for found in await asyncio.gather(
            _network.checks(settings.network),
            _sources.checks(settings, scratch),
            _chains.checks(settings),
            _payment.checks(settings, scratch),
        ):
            checks += found
    return checks
