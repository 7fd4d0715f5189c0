import pytest
from helpers.rule_scorer import build_rule_extractor


def get_stances(text, **options):
    opinions = build_rule_extractor(**options)(text).opinions
    return [(opinion.expression.text, [target.text for target in opinion.targets]) for opinion in opinions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ito fears the awful tolls.", [("fears", ["tolls"])]),
        ("Ito fears the awful tolls and queues.", [("fears", ["tolls"]), ("awful", ["queues"])]),
        ("The tolls are dreadful, simply awful.", [("awful", ["tolls"])]),
        ("Ito fears the splendid tolls.", [("fears", ["tolls"]), ("splendid", ["tolls"])]),
        ("Ito fears tolls, which Ines Mora calls awful.", [("fears", ["tolls"]), ("awful", ["tolls"])]),
        ("The tolls are awful. The tolls are awful.", [("awful", ["tolls"])] * 2),
    ],
)
def test_a_judgment_keeps_only_the_targets_that_no_other_row_has(text, expected):
    assert get_stances(text) == expected


def test_judgments_can_be_turned_off():
    assert get_stances("Ito fears the splendid tolls.", judgments=False) == [("fears", ["tolls"])]
