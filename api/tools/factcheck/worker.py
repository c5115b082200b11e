"""Run checks one at a time in a child process, which takes neither memory nor turns from briefs."""

import json
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from subprocess import PIPE, Popen
from typing import Any

from api.briefs._turns import Turns, overloaded
from api.briefs.findings import Findings
from api.tools.factcheck.request import parse
from crawler.reading.settings import ModelSettings
from store.database import Store
from store.errors import SecondsourceError

MAX_WAITING = 32
MAX_SECONDS = 120  # in the queue, and again in the child
IDLE_SECONDS = 60  # then the child ends, and the model's memory is given back

_in_turn = Turns("factcheck", MAX_WAITING, "fact-checks are waiting")


async def check_in_turn(value: Any, store: Store, models: ModelSettings | None = None) -> Findings:
    parse(value)
    folder = models and models.folder and str(models.folder)
    job = {"value": value, "store": str(store.path.absolute()), "models": folder}
    return await _in_turn(_check, job, time.monotonic())


def _check(job: dict[str, Any], queued_at: float) -> Findings:
    if time.monotonic() - queued_at > MAX_SECONDS:
        raise overloaded(f"Other fact-checks held this one up for over {MAX_SECONDS} s")
    reply = _child.ask(json.dumps(job))
    if not reply.endswith("\n"):
        message = f"The fact-check's process ended, or was stopped after {MAX_SECONDS} s; send less at once."
        raise SecondsourceError("check_failed", message, status=503)
    outcome = json.loads(reply)
    if "error" in outcome:
        raise SecondsourceError(outcome.pop("error"), **outcome)
    return Findings.model_validate(outcome)


class _Child:
    """Kept between checks, because the model takes longer to load than a short text to check."""

    def __init__(self) -> None:
        self.process: Popen[str] | None = None
        self._timer = threading.Timer(0, self._stop)
        self._lock = threading.Lock()

    def ask(self, line: str) -> str:
        self._timer.cancel()
        with self._lock:
            if self.process is None or self.process.poll() is not None:
                # -P, or a store.py in the working directory would be imported in place of ours.
                command = [sys.executable, "-P", "-m", "api.tools.factcheck._child"]
                self.process = Popen(command, stdin=PIPE, stdout=PIPE, text=True)
            self._after(MAX_SECONDS, self.process.kill)
            assert self.process.stdin and self.process.stdout
            with suppress(BrokenPipeError):
                print(line, file=self.process.stdin, flush=True)
            reply = self.process.stdout.readline()
            self._after(IDLE_SECONDS, self._stop)
        if not reply.endswith("\n"):
            self._stop()
        return reply

    def _after(self, seconds: float, action: Callable[[], None]) -> None:
        self._timer.cancel()
        self._timer = threading.Timer(seconds, action)
        self._timer.daemon = True
        self._timer.start()

    def _stop(self) -> None:
        with self._lock:
            if process := self.process:
                self.process = None
                process.kill()
                process.communicate()


_child = _Child()
