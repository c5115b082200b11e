"""Run a crawl in a child process, so that it never slows the API and its memory is given back."""

import asyncio
import contextlib
import fcntl
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from crawler.pages.outcome import CrawlOutcome, Progress, SourceOutcome
from crawler.pages.settings import CrawlSettings, Source
from store import runs
from store.database import Store
from store.errors import SecondsourceError, StoreError

__all__ = ["CrawlOutcome", "crawl"]

_INDEXING_SECONDS = 3600  # allowed beyond crawl.max_duration, before a child counts as hung


async def crawl(
    store_path: Path | str,
    crawl_settings: CrawlSettings,
    sources: Sequence[Source],
    on_progress: Callable[[Progress], object] | None = None,
) -> CrawlOutcome:
    """Cancelling this ends the child and leaves the run unfinished, so that the crawl is still due."""
    # Opened here first, so that the store is migrated, or refused, before there is a child.
    with await asyncio.to_thread(Store, store_path) as store, _only_crawl(store.path) as lock:
        run_id = await store.submit(runs.start, store, "crawl")
        job = {
            "store": str(store.path),
            "crawl": crawl_settings.model_dump(),
            "sources": [_with_token(source) for source in sources],
        }
        try:
            outcome = await _in_child(job, lock, on_progress) if sources else CrawlOutcome([])
        except SecondsourceError as error:
            with contextlib.suppress(StoreError):
                await store.submit(runs.finish, store, run_id, False, error.as_json())
            raise
        await store.submit(runs.finish, store, run_id, outcome.ok, outcome.as_json())
        return outcome


@contextlib.contextmanager
def _only_crawl(store_path: Path) -> Iterator[int]:
    """The child inherits this lock, and the kernel drops it when both have ended, however they end."""
    path = Path(f"{store_path.resolve()}.crawl.lock")
    try:
        file = path.open("a")
    except OSError as error:
        raise StoreError("store_unwritable", f"Cannot write {path}: {error.strerror}.") from error
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = f"A crawl is already running on {store_path}; wait for it to finish."
            raise SecondsourceError("crawl_running", message, status=409, exit_code=1) from None
        yield file.fileno()


def _with_token(source: Source) -> dict[str, Any]:
    """It travels by pipe: other users can read a command line."""
    return {**source.model_dump(), "token": source.token.get_secret_value() if source.token else None}


async def _in_child(
    job: dict[str, Any], lock: int, on_progress: Callable[[Progress], object] | None
) -> CrawlOutcome:
    pipe = asyncio.subprocess.PIPE
    # -P, or a store.py in the working directory would be imported in place of ours.
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", "crawler", stdin=pipe, stdout=pipe, pass_fds=[lock], limit=2**26
    )
    assert child.stdin and child.stdout
    last: dict[str, Any] = {}
    try:
        child.stdin.write(json.dumps(job).encode() + b"\n")
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(job["crawl"]["max_duration"] + _INDEXING_SECONDS):
                while (line := await child.stdout.readline()).endswith(b"\n"):
                    last = json.loads(line)
                    if on_progress and "progress" in last:
                        on_progress(Progress(*last["progress"]))
                await child.wait()
    finally:
        if child.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                child.kill()
        child.stdin.close()
        status = await child.wait()
    if "error" in last:
        raise StoreError(last["error"], last["message"])
    if "sources" not in last:
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        message = f"The crawl's process {how}. What it had stored is kept; crawl again."
        raise SecondsourceError("crawl_failed", message, status=503, exit_code=1)
    return CrawlOutcome([SourceOutcome(**source) for source in last["sources"]])
