import pytest
from helpers.parsing import parse_sentence


@pytest.mark.parametrize(
    ("noun", "expected"),
    [
        ("the senator", "authority"),
        ("the parliament", "government"),
        ("the teacher", "human"),
        ("the newspaper", "media"),
        ("the company", "organization"),
        ("Portugal", "name"),
        ("the truck", "other"),
    ],
)
def test_each_of_the_seven_semantic_classes_is_assigned(noun, expected):
    assert parse_sentence(f"We wrote about {noun}.").semantic_classes[-2] == expected
