"""A small text cannot cause much work, and threads can extract at once."""

import subprocess
import sys

import pytest

from crawler.text.extract import Unreadable, extract
from tests.rig.places import ROOT

WIDE_TABLE = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "b\n" * 250 + "\n"
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("form", "source", "limit"),
    [
        ("markdown", WIDE_TABLE * 3, "table cells"),
        ("markdown", "*a* " * 200_000, "markup signs"),
        ("markdown", f"[a]: /{'x' * 5000}\n\n" + "[a] " * 500, "link references"),
        ("html", f"<table><tr><td rowspan=0>{'x' * 5000}" + "<tr>" * 500, "merged table cells"),
        ("json", "[" * 5000, "nests"),
        ("yaml", "[" * 500, "nests"),
        ("yaml", "&a [*a]", "nests"),
        ("yaml", ALIASES.replace("[x]", f"[{'x' * 9000}]"), "values"),
    ],
    ids=range(8),
)
def test_what_would_expand_is_refused(form, source, limit):
    with pytest.raises(Unreadable, match=limit):
        extract(source.encode(), f"text/{form}", "p")


def test_a_full_table_is_read_however_dense():
    source = "|a" * 20 + "\n" + "|-" * 20 + "\n" + ("|1" * 20 + "\n") * 200
    assert len(extract(source.encode(), "text/markdown", "p").blocks) == 201


# Each thread stops at every line of the code that fills a shared table, so that others find it half full.
RACE = """
import sys, threading, time
from concurrent.futures import ThreadPoolExecutor
import markdown_it
from crawler.text.markdown import to_html

def dawdle(frame, event, argument):
    if frame.f_code.co_name in ("get_encode_cache", "get_decode_cache", "__compile__"):
        time.sleep(0.00001)
        return dawdle

def read(n):
    time.sleep(n * 0.003)
    return to_html("[z](/z%7e) <http://h/%7e>" + "\\n\\n<Note>x</Note>" * (n % 2))

threading.settrace(dawdle)
with ThreadPoolExecutor(24) as pool:
    print(len(set(pool.map(read, range(24)))))
"""


def test_threads_may_all_be_the_first_to_extract():
    child = subprocess.run([sys.executable, "-c", RACE], capture_output=True, text=True, cwd=ROOT, timeout=60)
    assert child.stdout == "2\n", child.stderr
