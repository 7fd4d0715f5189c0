"""What the report stores."""

import gzip
import re
from base64 import b64decode

import pytest
from helpers.documents import make_document, make_sentence

from opinor import InputError
from opinor.report import build_report

SENTENCE = make_sentence("Dockers", "oppose", "the toll", "negative")


def decode_content(report):
    """Return the page together with its decompressed data blocks."""
    blocks = re.findall(r'<script type="application/gzip"[^>]*>([^<]*)', report.html)
    return report.html + "".join(gzip.decompress(b64decode(block)).decode() for block in blocks)


@pytest.mark.parametrize(
    ("context", "expected_words", "description"),
    [
        (0, [], "and no other text"),
        (1, ["Bravo", "Charlie"], "1 sentence on each side"),
        ("all", ["Alpha", "Bravo", "Charlie", "Delta"], "the full text"),
    ],
)
def test_only_the_requested_context_is_stored(context, expected_words, description):
    document = make_document("1", "Alpha rang.", "Bravo rang.", SENTENCE, "Charlie rang.", "Delta rang.")
    report = build_report([document, make_document("Echo", "Echo rang.")], context=context)
    assert re.findall("Alpha|Bravo|Charlie|Delta|Echo", decode_content(report)) == expected_words
    assert description in report.contents
    assert report.contents in report.html


@pytest.mark.parametrize(
    ("columns", "expected_values"), [(None, {"OUTLET"}), (["Respondent"], {"RESPONDENT"}), ([], set())]
)
def test_only_categorical_or_requested_columns_are_stored(columns, expected_values):
    documents = [
        make_document(
            str(number),
            SENTENCE,
            outlet=f"OUTLET {number % 2}",
            respondent=f"RESPONDENT {number}",
            contact=f"CONTACT{number % 2}@example.org",
            comment=f"COMMENT {number % 2} " * 10,
            project="PROJECT",
        )
        for number in range(6)
    ]
    content = decode_content(build_report(documents, columns=columns))
    assert set(re.findall("OUTLET|RESPONDENT|CONTACT|COMMENT|PROJECT", content)) == expected_values


@pytest.mark.parametrize("options", [{"context": -1}, {"context": "some"}, {"date_order": "dym"}, {"columns": ["x"]}])
def test_invalid_options_are_rejected(options):
    with pytest.raises(InputError):
        build_report([make_document("1", SENTENCE)], **options)
