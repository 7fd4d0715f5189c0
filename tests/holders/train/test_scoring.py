from dataclasses import replace

import pytest

from opinor import Opinion, Span
from opinor.holders.train.scoring import classify_outcome

OPINION = Opinion(Span(10, 14, "said"), Span(0, 9, "The mayor"))


@pytest.mark.parametrize(
    ("predicted", "gold", "expected"),
    [
        ("Ms Varga", "Ines Varga", "right"),
        (None, None, "right"),
        ("@", "@", "right"),
        (None, "Ines Varga", "null"),
        (None, "@", "null"),
        ("The mayor", "Ines Varga", "unlinked"),
        ("@", None, "author"),
        ("Lucia Varga", "Ines Varga", "wrong name"),
        ("Ines Varga", "@", "wrong name"),
        ("Ines Varga", None, "wrong name"),
    ],
)
def test_outcomes_are_classified(predicted, gold, expected):
    opinions = [
        replace(OPINION, holder=None if name == "@" else name, by_author=name == "@") for name in (predicted, gold)
    ]
    assert classify_outcome(*opinions) == expected
