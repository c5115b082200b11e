"""How much, and how often, one node may be asked. Learnt from its answers; the caller passes the time."""

from collections import deque

MAX_BACKOFF = 5.0

_FIRST_BATCH = 10  # what most keyless nodes take
_MAX_BATCH = 50  # larger replies would hold the event loop for too long
_MIN_RATE, _MAX_RATE = 2.0, 20_000.0
_RETRY_LARGER_BATCH = 60.0


class Pace:
    def __init__(self) -> None:
        self.batch = _FIRST_BATCH
        self.rate = _MAX_RATE  # calls a second
        self.failures = 0  # requests that have failed in a row
        self._latency = 0.0
        self._next_at = 0.0
        self._backoff_until = 0.0
        self._grow_after = 0.0
        self._since_throttle = 1_000  # good requests
        self._sent: deque[tuple[float, int]] = deque(maxlen=8)

    def wait(self, now: float) -> float:
        return max(0.0, self._next_at - now, self._backoff_until - now)

    def resting(self, now: float) -> bool:
        """After a fault, as opposed to the ordinary spacing of requests."""
        return self.failures > 0 and self.wait(now) > 0

    @property
    def slowed(self) -> bool:
        """Throttling has cut the rate, and it has not grown back."""
        return self.rate < _MAX_RATE

    def hurry(self) -> None:
        """A brief is waiting: try a node that was down at once. One that throttled is still left alone."""
        self._backoff_until = 0.0

    def size(self) -> int:
        """Calls in the next request."""
        return min(self.batch, int(self.rate))

    def blocks(self) -> int:
        """How many blocks, at two calls each, take about a second: the head must not wait for longer."""
        batches = min(4, max(1, int(0.5 / max(self._latency, 0.01))))
        return max(1, min(self.size() * batches, int(self.rate / 2)))

    def sending(self, calls: int, now: float) -> None:
        self._sent.append((now, calls))
        self._next_at = now + calls / self.rate

    def succeeded(self, calls: int, now: float) -> None:
        self.failures = 0
        self._since_throttle += 1
        self._latency += (now - self._sent[-1][0] - self._latency) / 4
        self.rate = min(_MAX_RATE, self.rate * (1.1 if self._since_throttle < 10 else 1.3))
        if calls == self.batch and now >= self._grow_after:
            self.batch = min(_MAX_BATCH, self.batch * 2)

    def batch_refused(self, calls: int, now: float) -> None:
        self.batch = max(1, calls // 2)
        self._grow_after = now + _RETRY_LARGER_BATCH

    def throttled(self, calls: int, asked_wait: float, now: float) -> None:
        # One refusal is answered by a pause. Another soon after the pause shows that the rate is too high.
        if 0 < self._since_throttle <= 3:
            seconds = max(1.0, now - self._sent[0][0])
            self.rate = max(_MIN_RATE, min(self.rate, sum(count for _, count in self._sent) / seconds) / 2)
        elif self.failures and calls > 1:
            self.batch = calls // 2
        self._since_throttle = 0
        self.failures += 1
        self._next_at = now + max(asked_wait, self._backoff(0.25))

    def failed(self, now: float) -> None:
        self.failures += 1
        self._backoff_until = now + self._backoff(0.1)

    def _backoff(self, first: float) -> float:
        return min(MAX_BACKOFF, first * 2.0 ** min(self.failures - 1, 10))
