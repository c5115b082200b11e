"""The worker's other end: a line of JSON in, and a line out, for each check."""

import json
import os
import signal
import sys
import threading
import traceback
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any

_NICENESS = 19  # it holds no lock that a brief could wait for


def _answer(job: dict[str, Any]) -> dict[str, Any]:
    from api.tools.factcheck._judge import Judge
    from api.tools.factcheck.loading import check_input
    from crawler.reading.models import load
    from crawler.reading.settings import ModelSettings
    from store.database import Store
    from store.errors import SecondsourceError

    with ExitStack() as opened:
        store = cache(lambda: opened.enter_context(Store(job["store"])))
        judge = Judge(load(ModelSettings.model_construct(folder=job["models"] and Path(job["models"]))))
        try:
            return check_input(job["value"], store, judge=judge).model_dump()
        except SecondsourceError as error:
            return {**error.as_json(), "status": error.status, "headers": error.headers}


def _read(jobs: SimpleQueue[str]) -> None:
    """The pipe closes however the parent ends, and a check under way ends with it."""
    while line := sys.stdin.readline():
        jobs.put(line)
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.nice(_NICENESS)
    jobs: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_read, args=[jobs], daemon=True).start()
    try:
        while True:
            print(json.dumps(_answer(json.loads(jobs.get()))), flush=True)
    except Exception:
        traceback.print_exc()
        os._exit(1)  # a normal exit would wait for the reading thread's hold on the pipe


if __name__ == "__main__":
    main()
