import asyncio
import time

import pytest

from schedules import notify
from schedules.settings import NotifySettings
from store import reports
from store.database import Store
from store.errors import ConfigError
from store.reports import Message
from tests.rig.processes import free_port
from tests.rig.webhook import KEY, Webhook

pytestmark = pytest.mark.anyio


def queue(store, settings, *titles, at=None):
    for title in titles:
        notify.queue(store, settings, Message("alert", title, "Body."), at or time.time())


async def test_retries_survive_a_restart_keep_their_order_and_repeat_nothing(tmp_path, caplog):
    with Webhook() as steady, Webhook() as flaky:
        settings = NotifySettings(urls=[steady.url, flaky.url], retry_after="1ms")
        flaky.status = 503
        with Store(tmp_path / "evidence.db") as store:
            queue(store, settings, "stale", "recovered")
            await notify.deliver(store, settings)
            assert (steady.titles, flaky.titles) == (["stale", "recovered"], [])
            assert reports.delivery(store, 0)["last_error"].endswith(
                "entry 2 (json) failed: it answered HTTP 503"
            )
        flaky.status = 200
        with Store(tmp_path / "evidence.db") as store:
            await notify.deliver(store, settings, at_once=True)
            await notify.deliver(store, settings, at_once=True)
            assert reports.delivery(store, 0) == {"waiting": 0, "sent": 4, "abandoned": 0, "last_error": None}
    assert steady.titles == flaky.titles == ["stale", "recovered"]
    assert KEY.encode() not in (tmp_path / "evidence.db").read_bytes()
    assert not [
        record for record in caplog.records if record.name != "apprise" and KEY in record.getMessage()
    ]


async def test_a_retry_waits_for_its_time(store):
    with Webhook() as hook:
        settings, hook.status = NotifySettings(urls=[hook.url], retry_after="1h"), 500
        queue(store, settings, "stale")
        await notify.deliver(store, settings)
        await notify.deliver(store, settings)
    assert len(hook.refused) == 1


async def test_old_messages_are_given_up_only_after_a_failed_try(store):
    with Webhook() as hook:
        settings = NotifySettings(urls=[hook.url, f"json://127.0.0.1:{free_port()}/"])
        queue(store, settings, "old", at=1)
        queue(store, settings, "new")
        await notify.deliver(store, settings)
    assert hook.titles == ["old", "new"]
    assert reports.delivery(store, 0) == {"waiting": 1, "sent": 2, "abandoned": 1, "last_error": None}


async def test_a_send_is_neither_doubled_by_a_second_sender_nor_forgotten_at_shutdown(store):
    with Webhook() as hook:
        settings = NotifySettings(urls=[hook.url])
        queue(store, settings, "stale")
        hook.open.clear()
        sending = asyncio.create_task(notify.deliver(store, settings))
        assert await asyncio.to_thread(hook.called.wait, 90)
        await notify.deliver(store, settings)
        sending.cancel()
        await asyncio.sleep(0)
        hook.open.set()
        await asyncio.gather(sending, return_exceptions=True)
        await notify.deliver(store, settings)
    assert hook.titles == ["stale"]


@pytest.mark.parametrize(("scheme", "hint"), [("http", "json://"), ("nonesuch", "list of services")])
def test_an_unusable_url_is_named_by_its_place(scheme, hint):
    with pytest.raises(ConfigError, match=f"entry 2 .*{hint}") as raised:
        notify.check_targets(NotifySettings(urls=["json://127.0.0.1/", f"{scheme}://127.0.0.1/{KEY}"]))
    assert KEY not in raised.value.message
