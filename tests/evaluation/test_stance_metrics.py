import json
import random
import runpy
from dataclasses import replace

import pytest
from helpers.annotations import find_span, perturb_stances

from opinor import Document, Opinion
from opinor.evaluation.stance_metrics import StanceCounts, count_stance_matches, judge_rows

TEXT = "Mayor Ines Varga praised Piers Lund and the toll. He said the ferry is late. It is a disgrace, I fear."


def make_span(phrase, entity=None):
    return replace(find_span(TEXT, phrase), entity=entity)


PRAISE = Opinion(
    make_span("praised"),
    targets=(make_span("Piers Lund", "Piers Lund"), make_span("the toll", "the toll")),
    polarity="positive",
    holder="Mayor Ines Varga",
)
STATEMENT = Opinion(make_span("said"), kind="statement", holder="Piers Lund")
JUDGMENT = Opinion(make_span("a disgrace"), None, "judgment", (make_span("It"),), "negative", by_author=True)
FEAR = Opinion(make_span("fear"), targets=(), polarity="negative", by_author=True)
GOLD = Document("a", TEXT, (PRAISE, STATEMENT, JUDGMENT, FEAR))


def count_matches(*rows, gold=GOLD):
    return count_stance_matches(Document("a", TEXT, rows), gold)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, (2, 2, 1)),
        ({"holder": "Ms Varga", "kind": "judgment", "expression": make_span("and")}, (2, 2, 1)),
        ({"holder": "Tomas Varga"}, (2, 0, 0)),
        ({"holder": None}, (2, 0, 0)),
        ({"by_author": True}, (2, 0, 0)),
        ({"targets": (make_span("Piers Lund", "Ines Varga"),)}, (1, 1, 0)),
        ({"targets": (make_span(TEXT[:76]),)}, (0, 0, 0)),
        ({"polarity": "negative"}, (0, 0, 0)),
    ],
)
def test_each_level_adds_a_condition(changes, expected):
    counts = count_matches(replace(PRAISE, **changes))
    levels = counts.target, counts.holder, counts.entity
    assert tuple(level.matched_gold for level in levels) == expected
    assert [level.gold for level in levels] == [3, 3, 1]


def test_repeated_stances_count_once_and_neutral_rows_not_at_all():
    counts = count_matches(PRAISE, replace(PRAISE, holder="Varga"), replace(JUDGMENT, polarity="neutral"))
    assert (counts.holder.predicted, counts.holder.precision) == (2, 100)


def test_flipped_polarity_is_a_share_of_matched_targets():
    unmatched = replace(JUDGMENT, targets=(make_span("the ferry"),))
    counts = count_matches(PRAISE, replace(JUDGMENT, polarity="positive"), unmatched)
    assert (counts.flipped_count, counts.compared_count) == (1, 3)


def test_rows_outside_the_annotated_sentences_are_not_scored():
    gold = replace(GOLD, sentences=((0, 49),))
    assert count_matches(PRAISE, JUDGMENT, gold=gold).holder.predicted == 2
    assert judge_rows(Document("a", TEXT, (PRAISE, JUDGMENT)), gold) == [True, None]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (replace(PRAISE, targets=(make_span("the ferry"), make_span("toll"))), True),
        (replace(PRAISE, targets=(make_span("the ferry"),)), False),
        (replace(PRAISE, targets=()), False),
        (replace(PRAISE, polarity="neutral"), False),
        (replace(PRAISE, holder="Piers Lund"), False),
        (replace(JUDGMENT, kind="opinion", expression=make_span("fear")), True),
        (replace(JUDGMENT, by_author=False), False),
        (FEAR, True),
        (replace(FEAR, expression=make_span("late")), False),
        (replace(STATEMENT, targets=(make_span("the ferry"),), polarity="neutral", holder="Lund"), True),
        (replace(STATEMENT, holder="Ines Varga"), False),
    ],
)
def test_row_is_correct_only_if_holder_polarity_and_a_target_are(row, expected):
    assert judge_rows(Document("a", TEXT, (row,)), GOLD) == [expected]


def test_counts_equal_the_reference_scorer_on_the_open_corpus(data):
    reference = runpy.run_path(str(data.parent / "tools" / "score_stance.py"))
    rng = random.Random(0)
    total = StanceCounts()
    for line in (data / "open-corpus" / "dev.jsonl").read_text("utf-8").splitlines():
        gold = json.loads(line)
        predicted = perturb_stances(gold, rng)
        expected = reference["count_matches"](gold, predicted)
        counts = count_stance_matches(Document.from_dict(predicted), Document.from_dict(gold))
        for name in ("target", "holder", "entity"):
            level = getattr(counts, name)
            assert [level.matched_gold, level.predicted, level.gold] == [
                expected[name, key] for key in ("matched", "predicted", "gold")
            ], gold["id"]
        assert counts.flipped_count == expected["flipped", True]
        assert counts.compared_count == expected["flipped", True] + expected["flipped", False]
        total += counts
    assert 0 < total.entity.f1 < total.holder.f1 < total.target.f1 < 100
    assert total.flipped_count > 0
