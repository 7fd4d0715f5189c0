import pytest
from helpers.rule_scorer import build_rule_extractor

from opinor import Document


@pytest.mark.parametrize(
    ("meta", "author_column", "expected"),
    [
        ({}, None, None),
        ({"Author ": "Ana Ruiz"}, None, "Ana Ruiz"),
        ({"BYLINE": "By  Ana Ruiz"}, None, "Ana Ruiz"),
        ({"speaker": "Byron Lee", "outlet": "Gazette"}, None, "Byron Lee"),
        ({"author": float("nan")}, None, None),
        ({"author": " "}, None, None),
        ({"author": "None"}, None, None),
        ({"author": "n/a"}, None, None),
        ({"author": "Nan"}, None, "Nan"),
        ({"author": "By ANA RUIZ. Email: ar@example.org,Twitter: @ruiz"}, None, "ANA RUIZ"),
        ({"author": "Ana Ruiz, @ruiz, THE GAZETTE"}, None, "Ana Ruiz"),
        ({"author": "Ana Ruiz <ana.ruiz@example.org>"}, None, "Ana Ruiz"),
        ({"author": "Ana Ruiz, THE GAZETTE"}, None, "Ana Ruiz"),
        ({"author": "Ana Ruiz, Senior Political Correspondent"}, None, "Ana Ruiz"),
        ({"author": "Ruiz, Ana"}, None, "Ruiz, Ana"),
        ({"author": "Ruiz, AM"}, None, "Ruiz, AM"),
        ({"author": "Ana Ruiz, Ben Ito"}, None, "Ana Ruiz, Ben Ito"),
        ({"author": "ana.ruiz@example.org"}, None, "ana.ruiz@example.org"),
        ({"author": "@ruiz"}, None, "@ruiz"),
        ({"author": "Ana Ruiz", "Respondent": 17}, "respondent", "17"),
    ],
)
def test_the_author_is_named_from_the_metadata(meta, author_column, expected):
    extractor = build_rule_extractor(author_column=author_column)
    (opinion,) = extractor(Document("1", "The tolls are awful.", meta=meta)).opinions
    assert (opinion.by_author, opinion.holder) == (True, expected)
