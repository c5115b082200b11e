"""The poller's CPU, catch-up, store size and memory, beside a plain web3 loop on the same two nodes."""

import asyncio
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from web3 import HTTPProvider, Web3

from api.demo.nodes import SimulatedChain, serve_rpc
from crawler.chain.poller import Poller
from crawler.chain.settings import ChainsSettings
from store import blocks
from store.database import Store
from tests.bench._meters import mebibytes
from tests.bench.rows import Row, ratio_row, size_row
from tests.rig.anvil import Twins
from tests.rig.processes import COMMAND, wait_for, write_config

BASE_PACE = 5  # blocks a second
LIVE_SECONDS = 20
BACKLOG = 2_000
SIMULATED = 100_000
ABI = [
    {"type": "function", "name": "totalSupply", "inputs": [], "outputs": [{"type": "uint256", "name": ""}]}
]


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(against_anvil(Path(folder))) + long_run(Path(folder))


def plain_loop(twins, numbers):
    """CPU seconds a block, and blocks a second."""
    clients = [Web3(HTTPProvider(node.url)) for node in twins.nodes]
    tokens = [client.eth.contract(twins.network.usdc, abi=ABI) for client in clients]
    cpu, wall = time.thread_time(), time.perf_counter()
    for number in numbers:
        for client, token in zip(clients, tokens, strict=True):
            client.eth.get_block(number)
            token.functions.totalSupply().call(block_identifier=number)
    return (time.thread_time() - cpu) / len(numbers), len(numbers) / (time.perf_counter() - wall)


def is_confirmed(store, first, last):
    sql = (
        f"SELECT total({blocks.CONFIRMED_SQL}) FROM readings WHERE chain = 'base' AND number BETWEEN ? AND ?"
    )
    return store.row(sql, (first, last))[0] == last - first + 1


async def against_anvil(folder):
    with Twins("base") as twins, Store(folder / "anvil.db") as store:
        poller = Poller(store, ChainsSettings.model_validate({"base": twins.config}))

        async def cpu():
            """The event loop's and the writer's, but not that of the threads that mine and watch."""
            return time.thread_time() + await store.submit(time.thread_time)

        async def caught_up():
            await asyncio.to_thread(wait_for, lambda: is_confirmed(store, 1, twins.head), "the poller", 600)

        async def stop(task):
            task.cancel()
            await asyncio.wait([task])

        following = asyncio.create_task(poller.follow())
        await caught_up()
        first, before = twins.head, await cpu()
        with twins.mining(every=1 / BASE_PACE):
            await asyncio.sleep(LIVE_SECONDS)
        await caught_up()
        live = (await cpu() - before) / (twins.head - first)
        await stop(following)
        plain, plain_pace = plain_loop(twins, range(first + 1, twins.head + 1))

        twins.rpc("anvil_setBlockTimestampInterval", 0)
        twins.rpc("anvil_mine", hex(BACKLOG))
        twins.head += BACKLOG
        before, started = await cpu(), time.perf_counter()
        following = asyncio.create_task(poller.follow())
        await caught_up()
        pace, behind = BACKLOG / (time.perf_counter() - started), (await cpu() - before) / BACKLOG
        await stop(following)
        await poller.close()

    baseline = "a plain web3 loop"
    return [
        ratio_row("Poller CPU a block, at Base's pace", live * 1000, plain * 1000, "ms", baseline, 0.2),
        ratio_row("Poller CPU a block, catching up", behind * 1000, plain * 1000, "ms", baseline, 0.2),
        catch_up("anvils", pace, f"{plain_pace:.0f} blocks/s, {baseline}"),
    ]


def long_run(folder):
    """The real command, fed simulated blocks as fast as it takes them."""
    chain, step, memory = SimulatedChain("base", history=0, live=False), 2_000, []
    with ExitStack() as stack:
        urls = {
            operator: stack.enter_context(serve_rpc(chain.respond)) for operator in ("coinbase", "publicnode")
        }
        nodes = [{"operator": operator, "url": url} for operator, url in urls.items()]
        config = write_config(folder, chains={"base": {"nodes": nodes, "poll_every": "100ms"}})
        store = stack.enter_context(Store(folder / "evidence.db"))
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([COMMAND, "--config", config, "poll"], **quiet)
        stack.callback(process.wait)
        stack.callback(process.terminate)
        chain.mine(1, time.time())
        wait_for(lambda: is_confirmed(store, 1, 1), "the poller")
        empty = size(store)
        waited = 0
        for last in range(1 + step, SIMULATED + 2, step):
            chain.mine(step, time.time())
            started = time.perf_counter()
            wait_for(lambda last=last: is_confirmed(store, last - step + 1, last), "the poller")
            waited += time.perf_counter() - started
            memory.append(mebibytes(process))
        each = (size(store) - empty) / SIMULATED
    early, late = memory[len(memory) // 10 - 1], memory[-1]
    return [
        catch_up("simulated nodes", SIMULATED / waited, ""),
        size_row("Store for each confirmed block", each, "bytes", 250),
        ratio_row(
            f"Poller memory after {SIMULATED:,} blocks",
            late,
            early,
            "MiB",
            f"after {SIMULATED // 10:,}",
            1.05,
        ),
    ]


def catch_up(nodes, pace, baseline):
    """Rounded down, so that a miss never reads as the target."""
    measured = f"{int(pace)} blocks/s, {int(pace) / BASE_PACE:.1f}× Base's pace"
    return Row(f"Catch-up from two {nodes}", measured, baseline, "40× or more", pace >= 40 * BASE_PACE)


def size(store):
    return store.row("PRAGMA page_count")[0] * store.row("PRAGMA page_size")[0]
