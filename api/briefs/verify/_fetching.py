"""Get a brief from the address that its holder gives."""

import re

from api.briefs.model import Brief
from api.briefs.verify.reading import MAX_BRIEF_CHARS, read_brief
from api.files import decode, parse_json
from crawler.web._client import Client, NoReply
from store.errors import SecondsourceError

_OWN_ADDRESS = re.compile(
    r"(?P<seller>[^?#]+)/briefs/(?P<id>[\w-]+)(?:/(?:standing(?:\.atom)?)?)?(?:[?#].*)?"
)
_NAME = "The reply from that address"  # not the address, which is the key to the brief


def is_address(argument: str) -> bool:
    return argument.strip().lower().startswith(("http://", "https://"))


async def fetch_brief(address: str, seconds: float) -> tuple[Brief, str | None]:
    """The brief, and its seller if the address is a brief's own."""
    address = address.strip()
    own = _OWN_ADDRESS.fullmatch(address)
    try:
        async with Client() as client:
            reply = await client.send(
                "GET",
                f"{own['seller']}/briefs/{own['id']}" if own else address,
                seconds=seconds,
                max_bytes=6 * MAX_BRIEF_CHARS,  # JSON may spend six bytes on a character
                headers={"Accept": "application/json"},
                wanted=200,
            )
    except NoReply as error:
        raise _unavailable(str(error)) from None
    if reply.status == 404:
        raise _unavailable("HTTP 404. Check the id; free briefs are kept only for a limited time")
    if reply.status != 200:
        moved = reply.headers.get("Location")
        raise _unavailable(f"HTTP {reply.status}" + (f", which points to {moved[:200]}" if moved else ""))
    brief = read_brief(parse_json(decode(reply.body, _NAME), _NAME), _NAME)
    if own and brief.id != own["id"]:
        raise SecondsourceError("invalid_brief", f"{_NAME} is another brief, with the id {brief.id}.")
    return brief, own["seller"] if own else None


def _unavailable(why: str) -> SecondsourceError:
    return SecondsourceError("brief_unavailable", f"That address gave no brief: {why}.")
