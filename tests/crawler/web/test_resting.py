import pytest

from crawler.web._resting import LONGEST_WAIT, Rests, retry_after, wait_asked

NOW = 784_111_717  # a minute before the dates below


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (" 120 ", 120),
        ("0", 0),
        ("1.5", 1.5),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 60),
        ("Sunday, 06-Nov-94 08:49:37 GMT", 60),
        ("Sun Nov  6 08:49:37 1994", 60),
        ("Sat, 05 Nov 1994 08:49:37 GMT", 0),
        ("9" * 400, LONGEST_WAIT),
        *((header, None) for header in (None, "", "soon", "nan", "Sun, 06 Nov 99999 08:49:37 GMT")),
    ],
)
def test_retry_after_is_a_number_or_any_of_https_three_dates(header, seconds):
    assert retry_after(header, NOW) == seconds


def test_a_spent_allowance_waits_for_its_reset():
    headers = {"X-RateLimit-Reset": str(NOW + 90)}
    assert [wait_asked({**headers, "X-RateLimit-Remaining": left}, NOW) for left in "01"] == [90, 0]


def test_rests_grow_until_the_host_answers():
    rests = Rests(patient=False)
    assert [rests.throttled("a", 0, now) for now in (1, 2, 3)] == [60] * 3  # under way together
    rests.answered("a", 0)
    assert [rests.throttled("a", n, n + 1) for n in range(100, 700, 100)] == [120, 240, 480, 900, 900, 900]
    assert rests.throttled("b", 700, 701) == 60
    rests.answered("a", 800)
    assert rests.throttled("a", 900, 901) == 60
