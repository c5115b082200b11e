import pytest

from crawler.nesting import deeper_than, more_parts_than


@pytest.mark.parametrize(
    ("text", "depth"),
    [
        ('[{"a": [1]}, [], []]', 3),
        ('["[[[[", {"{{": "\\"[["}]', 2),
        ('["]]]", "\\\\", [[]]]', 3),
        ('[["never closed [[[[', 2),
        ("[" * 1000, 1000),
    ],
    ids=range(5),
)
def test_only_brackets_outside_strings_count(text, depth):
    assert (deeper_than(text, depth - 1), deeper_than(text, depth)) == (True, False)


@pytest.mark.parametrize(
    ("text", "parts"), [('{"a": [1, 2]}', 4), ("[[[]], {}]", 5), ('["a,[{\\",", "b"] ', 4)]
)
def test_parts_are_strings_commas_and_openings(text, parts):
    assert (more_parts_than(text, parts - 1), more_parts_than(text, parts)) == (True, False)
