"""Whether the proxy is there. What it does with a request shows in the checks of each service."""

import asyncio
from urllib.request import getproxies_environment

from api.service.doctor._check import Check
from crawler.web.addresses import check
from crawler.web.settings import NetworkSettings

_SECONDS = 10


async def checks(settings: NetworkSettings) -> list[Check]:
    if settings.proxy is None:
        if not getproxies_environment().keys() & {"http", "https", "all"}:
            return []
        finding = "the environment names a proxy, which pages, nodes and payments do not use"
        return [Check("network", "warning", finding, 'To use it, set network.proxy = "${HTTPS_PROXY}".')]
    _, host, port = check(settings.proxy.get_secret_value(), credentials=True)
    try:
        _, connection = await asyncio.wait_for(asyncio.open_connection(host, port), _SECONDS)
    except OSError:
        return [
            Check(
                "network", "failed", f"the proxy at {host}:{port} takes no connection", "Check network.proxy."
            )
        ]
    connection.close()
    return [Check("network", "ok", f"the proxy at {host}:{port} takes connections")]
