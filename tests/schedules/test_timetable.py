import time
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schedules.timetable import parse
from store.clock import iso, parse_iso


def times(every, start, count):
    moments = [parse_iso(start)]
    for _ in range(count):
        moments.append(parse(every).after(moments[-1]))
    return moments[1:]


# 1 March 2026 is a Sunday.
@pytest.mark.parametrize(
    ("every", "expected"),
    [
        ("90m", ["03-01T01:30", "03-01T03:00"]),
        ("1d 2h 3m 30s 30000ms", ["03-02T02:04"]),
        ("0 9 * * 0", ["03-01T09:00", "03-08T09:00"]),
        ("0 9 * * 7", ["03-01T09:00", "03-08T09:00"]),
        ("0 9 * * 1", ["03-02T09:00", "03-09T09:00"]),
        ("0 9 * * SUN-tue", ["03-01T09:00", "03-02T09:00", "03-03T09:00", "03-08T09:00"]),
        ("0 9 * * fri-sun", ["03-01T09:00", "03-06T09:00", "03-07T09:00", "03-08T09:00"]),
        ("0 9 * * */3", ["03-01T09:00", "03-04T09:00", "03-07T09:00", "03-08T09:00"]),
        ("0 0 4 * mon", ["03-02T00:00", "03-04T00:00", "03-09T00:00"]),
        ("0 0 */2 * mon", ["03-09T00:00", "03-23T00:00"]),
        ("0 0 31 * *", ["03-31T00:00", "05-31T00:00"]),
        ("*/25 3 * jun *", ["06-01T03:00", "06-01T03:25", "06-01T03:50", "06-02T03:00"]),
        ("5,10-20/10 * * * *", ["03-01T00:05", "03-01T00:10", "03-01T00:20", "03-01T01:05"]),
        ("@weekly", ["03-08T00:00"]),
    ],
)
def test_schedules_read_as_cron_reads_them(every, expected):
    assert [iso(moment)[5:16] for moment in times(every, "2026-03-01", len(expected))] == expected


def test_a_leap_day_is_found():
    assert iso(times("0 0 29 2 *", "2026-03-01", 1)[0]).startswith("2028-02-29")


@pytest.mark.parametrize(
    ("zone", "every", "start"),
    [("America/Los_Angeles", "0 0 * * *", "2026-03-06"), ("Europe/Berlin", "30 2 * * *", "2026-10-23")],
)
def test_daylight_saving_neither_skips_nor_doubles_a_day(zone, every, start):
    """https://github.com/agronholm/apscheduler/issues/606"""
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            moments = times(every, start, 5)
    finally:
        time.tzset()
    assert [later - earlier for earlier, later in pairwise(moments)] == [86400] * 4
    assert iso(moments[0])[11:16] == {"0 0 * * *": "00:00", "30 2 * * *": "02:30"}[every]


@pytest.mark.parametrize(
    ("every", "cause"),
    [
        ("", "not a schedule"),
        ("often", "not a schedule"),
        ("0s", "not a schedule"),
        ("60", "not a schedule"),
        ("0 0 9 * * *", "five-field"),
        ("99999w", "longer than a year"),
        ("60 * * * *", "minute is '60', and must be 0 to 59"),
        ("* * * * 8", "weekday is '8'"),
        ("* * * smarch *", "jan to dec"),
        ("*/0 * * * *", "step is 0"),
        ("* 22-2 * * *", "runs backwards"),
        ("1,,2 * * * *", "the minute is ''"),
        ("0 0 30 2 *", "never run"),
    ],
)
def test_a_bad_schedule_says_what_is_wrong(every, cause):
    with pytest.raises(ValueError, match=cause):
        parse(every)


@settings(deadline=None, database=None)
@given(st.lists(st.sampled_from(["*", "*/7", "0", "2", "7", "29", "31", "2-4", "²"]), min_size=5, max_size=5))
def test_any_line_that_is_accepted_has_a_next_time(fields):
    try:
        schedule = parse(" ".join(fields))
    except ValueError as error:
        assert "not a valid cron line" in str(error)
    else:
        assert schedule.after(1.8e9) > 1.8e9
