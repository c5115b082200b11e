import subprocess
import sys

import pytest

from api import files
from store.errors import SecondsourceError


def code_of(work, *arguments):
    with pytest.raises(SecondsourceError) as raised:
        work(*arguments)
    return raised.value.code


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_however_a_file_was_saved_it_reads_the_same(tmp_path, encoding, line_end):
    (tmp_path / "in").write_bytes(f'{{"name":{line_end}"the café\'s receipt 🧾"}}'.encode(encoding))
    assert files.read_text(tmp_path / "in") == '{"name":\n"the café\'s receipt 🧾"}'
    assert files.read_json(tmp_path / "in") == {"name": "the café's receipt 🧾"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["plain\ncafé", "is ±5", "The fee is £5.", '“½ €” <meta charset="cp1252">'])
def test_short_text_that_detectors_misread(text, encoding):
    assert files.decode(text.encode(encoding), "notes") == text


@pytest.mark.parametrize("text", ["plain", "café", "\ufeffcafé"])
def test_utf_8_is_read_without_the_detector_and_its_tables(text, monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert files.decode(text.encode(), "notes") == text.removeprefix("\ufeff")


def test_another_encoding_is_refused_with_its_line():
    with pytest.raises(SecondsourceError, match=r"notes is not UTF-8.*line 2"):
        files.decode("plain\n手数料、無料。".encode("shift_jis"), "notes")


@pytest.mark.parametrize("start", ["Café’s fee is 3 €.", "≥ 5", "\ufeffplain"])
@pytest.mark.parametrize("stray", [b"\xff", b"\x93quoted\x94", b"\xe2\x82"])
def test_damaged_utf_8_is_refused_and_not_garbled(start, stray):
    with pytest.raises(SecondsourceError, match=f"byte 0x{stray[0]:02X} in line 2"):
        files.decode(f"{start}\n".encode() + stray, "notes")


def test_a_missing_file_a_folder_and_a_huge_file(tmp_path, monkeypatch):
    assert code_of(files.read_text, tmp_path / "missing") == "unreadable_file"
    assert code_of(files.read_text, tmp_path) == "unreadable_file"
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 4)
    (tmp_path / "in").write_text("1234")
    assert files.read_text(tmp_path / "in") == "1234"
    (tmp_path / "in").write_text("12345")
    assert code_of(files.read_text, tmp_path / "in") == "file_too_large"


def test_a_dash_is_standard_input():
    script = "import pathlib, api.files; print(api.files.read_json(pathlib.Path('-')))"
    result = subprocess.run([sys.executable, "-c", script], input="[1]", capture_output=True, text=True)
    assert result.stdout == "[1]\n"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{",
        '{"a": 1, "a": 2}',
        "[NaN]",
        "-Infinity",
        '"\\ud800"',
        '{"\\udfff": 1}',
        "9" * 5000,
        "[" * 33 + "]" * 33,
        "[" * 100_000,
    ],
    ids=lambda text: text[:20],
)
def test_json_that_readers_would_disagree_on_is_refused(text):
    assert code_of(files.parse_json, text, "in") == "invalid_json"


def test_nesting_up_to_the_limit_is_read():
    assert str(files.parse_json("[" * 32 + "]" * 32, "in")) == "[" * 32 + "]" * 32
