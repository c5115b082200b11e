import pytest

from api.http.console.charts import chart


def drawn(name, values, seconds=10, **marks):
    slices = [
        {
            "at": index * seconds,
            name: value,
            "blocks": int(value is not None or index in marks.get("disputed", ())),
            "disputed": int(index in marks.get("disputed", ())),
            "gap": index in marks.get("gaps", ()),
        }
        for index, value in enumerate(values)
    ]
    return chart(name, slices, 0, len(values) * seconds)


def test_the_line_crosses_the_wait_between_blocks_but_not_a_gap_or_a_dispute():
    found = drawn("gas_limit", [1, None, 3, None, None, 2, None, 2, 2, 2], gaps=[3, 4], disputed=[6])
    assert found.lines == [[(5, 100), (25, 0)], [(55, 50)], [(75, 50), (85, 50), (95, 50)]]
    assert [(band.x, band.width) for band in found.gaps + found.disputes] == [(30, 20), (60, 10)]


def test_the_line_does_not_cross_a_long_silence():
    assert len(drawn("gas_limit", [1, None, 1], seconds=600).lines) == 2


@pytest.mark.parametrize(
    ("name", "values", "levels", "latest"),
    [
        ("base_fee", [5_000_000, 7_000_001], ["0.0070", "0.0060", "0.0050"], "0.007000001 gwei"),
        ("gas_limit", [60_000_000] * 2, ["", "60 m", ""], "60,000,000 gas"),
        ("base_fee", [0, 0], ["", "0", ""], "0 gwei"),
        (
            "usdc_supply",
            [50 * 10**15, 50_004 * 10**12 + 1],
            ["50.0040 bn", "50.0020 bn", "50.0000 bn"],
            "50,004,000,000.000001 USDC",
        ),
        ("base_fee", [None, None], [], ""),
    ],
)
def test_the_scale_tells_its_levels_apart_and_the_latest_value_is_exact(name, values, levels, latest):
    found = drawn(name, values)
    assert (found.levels, found.latest) == (levels, latest)
