"""Work in a child process, so that it never slows the API and its memory is given back.

The parent sends one line of JSON, and reads lines of JSON back. The last line is the result.
"""

import asyncio
import contextlib
import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from crawler import _locks
from crawler.web import _network
from crawler.web.settings import NetworkSettings
from store.errors import SecondsourceError, StoreError

Message = dict[str, Any]

# Briefs come first. Any lower, and a busy machine would starve a child that holds the write lock.
_NICENESS = 5


@contextlib.contextmanager
def only_one(store_path: Path, name: str) -> Iterator[int]:
    """The lock for a child to inherit."""
    with _locks.lock(store_path, name) as descriptor:
        if descriptor is None:
            message = f"A {name} is already running on {store_path}; wait for it to finish."
            raise SecondsourceError(f"{name}_running", message, status=409, exit_code=1)
        yield descriptor


async def run_child(
    name: str,
    module: str,
    job: Message,
    *,
    lock: int,
    seconds: float,
    on_message: Callable[[Message], object] | None = None,
) -> Any:
    """What `module`'s work returned. Cancelling this, or running out of time, ends and reaps the child."""
    pipe = asyncio.subprocess.PIPE
    # -P, or a store.py in the working directory would be imported in place of ours.
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", module, stdin=pipe, stdout=pipe, pass_fds=[lock], limit=2**26
    )
    assert child.stdin and child.stdout
    last: Message = {}
    how = None
    try:
        # By pipe, because the job may hold a secret and other users can read a command line.
        child.stdin.write(json.dumps({**job, "network": _network.for_child()}).encode() + b"\n")
        async with asyncio.timeout(seconds):
            while (line := await child.stdout.readline()).endswith(b"\n"):
                last = json.loads(line)
                if on_message:
                    on_message(last)
            await child.wait()
    except TimeoutError:
        how = f"was stopped after {seconds:g} s"
    finally:
        if child.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                child.kill()
        child.stdin.close()
        status = await child.wait()
    if "error" in last:
        raise StoreError(last["error"], last["message"])
    if "result" not in last:
        how = how or (f"was killed by signal {-status}" if status < 0 else f"ended with status {status}")
        message = f"The {name}'s process {how}. What it had stored is kept; run it again."
        raise SecondsourceError(f"{name}_failed", message, status=503, exit_code=1)
    return last["result"]


def say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def be_child(work: Callable[[Message], Any]) -> None:
    """The child's side: do the job that `run_child` sent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if line := sys.stdin.readline():
        threading.Thread(target=_die_with_parent, daemon=True).start()
        os.nice(_NICENESS)
        job = json.loads(line)
        _network.use(NetworkSettings(**job.pop("network", {})))
        try:
            say(result=work(job))
        except SecondsourceError as error:
            say(error=error.code, message=error.message)


def _die_with_parent() -> None:
    """The pipe closes however the parent ends. Every write is a transaction, so stopping dead is safe."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
