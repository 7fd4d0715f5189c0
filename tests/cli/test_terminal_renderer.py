from collections import Counter
from dataclasses import replace

import pytest

from opinor.batch.processor import DocumentResult
from opinor.cli.terminal_renderer import TerminalRenderer
from opinor.document import Document, Opinion, Span

TEXT = "I think he is a liar."
SOURCE, TARGET, EXPRESSION = Span.of(TEXT, (0, 1)), Span.of(TEXT, (8, 10)), Span.of(TEXT, (14, 20))


@pytest.mark.parametrize(
    ("fields", "expected_line"),
    [
        ({}, "(no source) → a liar"),
        ({"by_author": True}, "(author) → a liar"),
        ({"by_author": True, "holder": "Mara Voss"}, "Mara Voss (author) → a liar"),
        ({"by_author": True, "source": SOURCE}, "I (author) → a liar"),
        ({"holder": "Mara Voss"}, "Mara Voss → a liar"),
        ({"holder": "Mara Voss", "source": SOURCE}, "I (Mara Voss) → a liar"),
        ({"targets": (replace(TARGET, entity="Piers Lund"),)}, "(no source) → a liar → he (Piers Lund)"),
        ({"targets": (replace(TARGET, entity="He"),)}, "(no source) → a liar → he"),
    ],
)
def test_the_holder_and_target_entity_are_shown_where_informative(capsys, fields, expected_line):
    document = Document("1", TEXT, (Opinion(EXPRESSION, kind="judgment", confidence=0.9, **fields),))
    TerminalRenderer(show_ids=False).render_result(DocumentResult(document.id, None, Counter(), document))
    assert capsys.readouterr().out.splitlines()[1].strip() == f"90% {expected_line}  judgment"
