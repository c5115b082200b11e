"""Intervals and cron lines, in UTC.

Cron lines are read here because APScheduler's from_crontab is not cron: it takes 0 for Monday, refuses
7, and needs both the day of the month and the weekday to match. cronsim refuses fri-sun, and takes
*/90 for hourly without a word.
"""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from store.settings import parse_duration

_LONGEST_INTERVAL = 366 * 86400
_FORMS = 'write an interval such as "15m" or "1d", or a five-field cron line such as "0 9 * * mon-fri"'
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_TERM = re.compile(r"(?:\*|(\w+)(?:-(\w+))?)(?:/([0-9]{1,4}))?", re.ASCII)


@dataclass(frozen=True)
class Interval:
    seconds: float

    def after(self, moment: float) -> float:
        return moment + self.seconds


@dataclass(frozen=True)
class Cron:
    minutes: tuple[int, ...]
    hours: tuple[int, ...]
    days: tuple[int, ...]
    months: tuple[int, ...]
    weekdays: tuple[int, ...]
    either_day: bool

    def after(self, moment: float) -> float:
        day = datetime.fromtimestamp(moment, UTC).date()
        while True:
            if self._falls_on(day):
                midnight = datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()
                times = (midnight + 3600 * hour + 60 * at for hour in self.hours for at in self.minutes)
                if found := next((time for time in times if time > moment), None):
                    return found
            day += timedelta(days=1)

    def _falls_on(self, day: date) -> bool:
        matches = (day.day in self.days, day.isoweekday() % 7 in self.weekdays)
        return day.month in self.months and (any(matches) if self.either_day else all(matches))


@lru_cache(maxsize=64)
def parse(every: str) -> Interval | Cron:
    """Raises ValueError, which says what to write."""
    text = every.strip().lower()
    fields = _SHORTHANDS.get(text, text).split()
    try:
        seconds = parse_duration(text)
    except ValueError:
        if len(fields) != 5:
            raise ValueError(f"{every!r} is not a schedule; {_FORMS}") from None
        try:
            return _cron(*fields)
        except ValueError as error:
            raise ValueError(f"{every!r} is not a valid cron line: {error}") from None
    if seconds > _LONGEST_INTERVAL:
        raise ValueError(f"{every!r} is longer than a year; {_FORMS}")
    return Interval(seconds)


def check_schedule(every: str) -> str:
    parse(every)
    return every


def _cron(minute: str, hour: str, day: str, month: str, weekday: str) -> Cron:
    cron = Cron(
        minutes=_field(minute, "minute", 0, 59),
        hours=_field(hour, "hour", 0, 23),
        days=_field(day, "day of the month", 1, 31),
        months=_field(month, "month", 1, 12, _MONTHS),
        weekdays=tuple(sorted({number % 7 for number in _field(weekday, "weekday", 0, 7, _WEEKDAYS)})),
        # As in Vixie cron, a field that starts with a star does not count as restricted.
        either_day=not day.startswith("*") and not weekday.startswith("*"),
    )
    longest_month = max({2: 29, 4: 30, 6: 30, 9: 30, 11: 30}.get(number, 31) for number in cron.months)
    if cron.days[0] > longest_month and not cron.either_day:
        raise ValueError(f"it would never run, because no month in it has a day {cron.days[0]}")
    return cron


def _field(text: str, name: str, low: int, high: int, names: tuple[str, ...] = ()) -> tuple[int, ...]:
    def number(word: str) -> int:
        if word in names:
            return low + names.index(word)
        if word.isdigit() and len(word) < 5 and low <= int(word) <= high:
            return int(word)
        spelled = f" or {names[0]} to {names[-1]}" if names else ""
        raise ValueError(f"the {name} is {word!r}, and must be {low} to {high}{spelled}")

    values: set[int] = set()
    for term in text.split(","):
        match = _TERM.fullmatch(term)
        if match is None:
            raise ValueError(f"the {name} is {term!r}; use *, a value, a range a-b, a list or a step */n")
        start, end, step = match.groups()
        first = number(start) if start else low
        last = number(end) if end else first if start and not step else high
        if names is _WEEKDAYS and last == 0 < first:
            last = 7  # fri-sun
        if first > last:
            raise ValueError(f"the {name} range {term!r} runs backwards; write it as two ranges")
        if step and not 0 < int(step) <= high + 1:
            raise ValueError(f"the {name} step is {step}, and must be 1 to {high + 1}")
        values.update(range(first, last + 1, int(step or 1)))
    return tuple(sorted(values))
