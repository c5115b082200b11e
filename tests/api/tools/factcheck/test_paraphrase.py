"""What the model may verify, and what code still holds against it."""

import pytest

from api.tools.factcheck._judge import Judge
from api.tools.factcheck.check import check
from api.tools.factcheck.loading import inline

ACME = "Acme makes tools. The company employs 120 people."


@pytest.mark.parametrize(
    ("claim", "source", "expected"),
    [
        ("Acme has 120 employees", ACME, None),
        ("Acme has 900 employees", ACME, "ERROR"),
        ("Acme has 120 employees", "Acme makes tools. Its rival Bolt employs 120 people.", "UNSUPPORTED"),
        (
            "Acme has 120 employees",
            "Acme makes tools. The company hopes to employ 120 people.",
            "UNSUPPORTED",
        ),
        ("The shop closes at 9 pm", "The shop closes at 9pm.", None),
        ("The shop closes at 9 am", "The shop closes at 9pm.", "ERROR"),
        ("She has more than 8 million fans", "Her following exceeds 8 million fans.", None),
        ("The plant shut because demand fell", "Falling demand led to the closure of the plant.", None),
        ("Clients have to retry failed calls", "A client should retry a request that fails.", "ERROR"),
        ("A call expires after 30 seconds", "A call times out after 30 milliseconds.", "UNIT_MISMATCH"),
        (
            "Buyers get their money back",
            "Customers receive a refund unless the seal is broken.",
            "UNSUPPORTED",
        ),
        ("The drug cuts deaths by 31%", "In mice, the drug reduced mortality by 31%.", "UNSUPPORTED"),
        ("The mayor took bribes", "Prosecutors allege that the mayor accepted bribes.", "UNSUPPORTED"),
        ("The mayor took bribes", "The mayor accepted bribes, according to his opponent.", "UNSUPPORTED"),
        ("The fee is $5", ":::warning\nThis page is obsolete.\n:::\n\nThe fee is $5.", "UNSUPPORTED"),
        ("Leeds won the cup", "Leeds United won the cup.", "NAMING_MISMATCH"),
    ],
)
def test_other_words_pass_only_with_the_same_meaning(models, claim, source, expected):
    findings = check(f"{claim} [1].", [inline("1", source)], judge=Judge(models))
    assert [issue.issue_type for issue in findings.issues] == ([expected] if expected else [])


@pytest.mark.parametrize(
    "sentence",
    [
        "The line runs beside the [M56] motorway.",
        "The panel dates from c. 1491 and hangs in Bruges.",
        "She joins Stars (Ch. 109) and writes for Yahoo! Finance.",
        "It ships to Canada and the U.S.",
        '"The mine is safe," said the owner.',
    ],
)
def test_a_copied_sentence_needs_no_model(sentence):
    source = inline("1", f'It rained. {sentence} "The end is near," he said.')
    assert check(f"{sentence} [1]", [source], judge=Judge(None)).passed
