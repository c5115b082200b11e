from tests.error_table import PAGE, UNEXPLAINED, generated


def test_the_table_of_error_codes_is_current_and_complete():
    page = PAGE.read_text("utf-8")
    how = "Run `python -m tests.error_table`, then write each new code's cause in docs/errors.md."
    assert page == generated(page), how
    assert UNEXPLAINED not in page, how


def test_a_new_code_gets_a_row_and_an_old_one_keeps_its_cause(tmp_path):
    (tmp_path / "api").mkdir()
    (tmp_path / "api" / "shop.py").write_text(
        "class SecondsourceError(Exception): status = 400\n"
        "class Gone(SecondsourceError): status = 410\n"
        "SecondsourceError('kept', '.')\n"
        "SecondsourceError('kept', '.', status=409)\n"
        "Gone('added', '.')\n"
    )
    head = "# Errors\n\n| `error` | Status | Cause |\n|---|---|---|\n"
    before = head + "| `dropped` | 400 | Old. |\n| `kept` | 400 | As written. |\n"
    rows = generated(before, tmp_path).removeprefix(head).splitlines()
    assert rows[:2] == [f"| `added` | 410 | {UNEXPLAINED} |", "| `kept` | 400, 409 | As written. |"]
    assert "dropped" not in "".join(rows)
