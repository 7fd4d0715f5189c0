from dataclasses import replace

import pytest
from helpers.annotations import find_span

from opinor import Document, Opinion
from opinor.evaluation.evaluate import evaluate_documents
from opinor.evaluation.markdown import render_metrics

TEXT = "Mora said the union fears cuts. She praised the deal. It is hoped that it holds."


def make_span(phrase):
    return find_span(TEXT, phrase)


FEARS = Opinion(
    make_span("fears"),
    make_span("the union"),
    targets=(make_span("cuts"),),
    polarity="negative",
    holder="union",
    via=("Mora",),
)
PRAISED = Opinion(
    make_span("praised"), make_span("She"), targets=(make_span("the deal"),), polarity="positive", holder="Mora", via=()
)
HOPED = Opinion(make_span("hoped"))


def evaluate_opinions(*predicted, gold=(FEARS, PRAISED, HOPED)):
    return evaluate_documents([Document("a", TEXT, predicted)], [Document("a", TEXT, gold)])


def test_metrics_of_null_fields_are_omitted():
    units = {name.split("/")[0] for name in evaluate_opinions(Opinion(make_span("fears"), make_span("the union")))}
    assert units == {"expression", "source", "link", "link_all", "failed", "signature"}


def test_empty_predicted_targets_score_zero():
    assert evaluate_opinions(replace(FEARS, targets=()))["target/overlap"]["f"] == 0


def test_gold_without_agents_is_scored_by_its_own_via_and_holder():
    metrics = evaluate_opinions(replace(FEARS, holder="Mora"), replace(PRAISED, via=("the union",)))
    assert [metrics["reported"][key] for key in ("p", "r", "gold")] == [50, 100, 1]
    assert [metrics["holders"][key] for key in ("f", "of")] == [66.7, 2]


def test_calibration_error_is_weighted_by_bin_size():
    gold = tuple(replace(opinion, holder=None) for opinion in (FEARS, PRAISED, HOPED))
    calibration = evaluate_opinions(
        replace(FEARS, source=make_span("union"), confidence=1.0),  # correct by overlap
        replace(PRAISED, source=None, confidence=0.9),  # incorrect: gold has a source
        replace(HOPED, confidence=0.25),  # correct: gold has none either
        Opinion(make_span("holds"), confidence=0.0),
        Opinion(make_span("said"), make_span("Mora"), kind="statement", confidence=0.5),
        gold=gold,
    )["calibration"]
    assert calibration["unit"] == "link"
    assert (calibration["ece"], calibration["of"]) == (round((0.9 + 0.75 + 0) / 4, 3), 4)
    assert calibration["bins"][-1] == {"from": 0.9, "of": 2, "confidence": 0.95, "right": 0.5}


def test_overlong_span_lowers_tight_f1_and_raises_fan_out():
    metrics = evaluate_opinions(Opinion(make_span(TEXT)))
    assert (metrics["expression/overlap"]["f"], metrics["expression/overlap"]["fan_out"]) == (100, 3)
    assert metrics["expression/tight"]["f"] == 0


def test_intervals_are_seeded_contain_the_estimate_and_narrow_with_more_documents():
    def score_exact_links(document_count):
        gold = [Document(str(index), TEXT, (FEARS,)) for index in range(document_count)]
        predicted = [replace(document, opinions=((FEARS, PRAISED)[index % 2],)) for index, document in enumerate(gold)]
        return evaluate_documents(predicted, gold)["link/exact"]

    small, large = score_exact_links(10), score_exact_links(400)
    assert small == score_exact_links(10)
    assert small["interval"][0] < large["interval"][0] < large["f"] == 50 < large["interval"][1] < small["interval"][1]
    assert 9 < large["interval"][1] - large["interval"][0] < 11  # twice 1.96 standard errors of 2.5


def test_the_signature_changes_with_the_gold_and_not_with_the_predictions():
    assert (
        evaluate_opinions(FEARS)["signature"]
        == evaluate_opinions()["signature"]
        != evaluate_opinions(gold=(FEARS,))["signature"]
    )


def test_gold_without_opinions_renders_a_message():
    assert "no opinions" in render_metrics(evaluate_opinions(FEARS, gold=()))


JUDGMENT = Opinion(make_span("holds"), None, "judgment", (make_span("It"),), "positive", by_author=True, confidence=0.8)


def test_stance_f1_comes_first():
    metrics = evaluate_opinions(FEARS, replace(PRAISED, holder="union"))
    assert next(iter(metrics)) == "stance"
    assert [metrics["stance"][level]["f"] for level in ("holder", "target")] == [50, 100]
    assert render_metrics(metrics).startswith("Stance F1: 50.0 (95% interval 50.0 to 50.0)")


def test_model_that_predicts_nothing_has_zero_stance_f1():
    assert evaluate_opinions()["stance"]["holder"]["f"] == 0


def test_gold_without_holders_is_scored_at_the_target_level_only():
    metrics = evaluate_opinions(FEARS, gold=(replace(FEARS, holder=None), replace(JUDGMENT, kind="opinion")))
    assert metrics["stance"].keys() == {"target", "flipped"}
    assert render_metrics(metrics).startswith("Target F1: 66.7")


def test_judgments_are_not_counted_against_gold_that_has_none():
    assert evaluate_opinions(FEARS, JUDGMENT) == evaluate_opinions(FEARS)


@pytest.mark.parametrize("gold_kind", ["judgment", "opinion"])
def test_judgments_are_scored_against_the_authors_gold_stances(gold_kind):
    spurious = replace(JUDGMENT, targets=(make_span("the deal"),))
    stance = evaluate_opinions(JUDGMENT, spurious, gold=(replace(JUDGMENT, kind=gold_kind),))["stance"]["holder"]
    assert (stance["p"], stance["r"]) == (50, 100)


def test_link_metrics_exclude_judgments():
    with_source = replace(JUDGMENT, source=make_span("She"))
    metrics = evaluate_opinions(FEARS, replace(with_source, expression=make_span("deal")), gold=(FEARS, with_source))
    assert [(metrics[name]["f"], metrics[name]["gold"]) for name in ("expression/exact", "link/exact")] == [
        (100, 1)
    ] * 2


def test_documents_without_target_annotation_are_excluded_from_stance_metrics():
    predicted = [Document("a", TEXT, (FEARS,)), Document("b", TEXT, (FEARS,))]
    gold = [predicted[0], Document("b", TEXT, (replace(FEARS, targets=None),))]
    assert evaluate_documents(predicted, gold)["stance"]["holder"]["p"] == 100


def test_calibration_judges_whole_rows_where_gold_has_holders_and_targets():
    flipped = replace(FEARS, polarity="positive", confidence=0.9)  # a correct link, but an incorrect row
    calibration = evaluate_opinions(flipped, JUDGMENT, gold=(FEARS, JUDGMENT))["calibration"]
    assert (calibration["unit"], calibration["of"], calibration["ece"]) == ("row", 2, round((0.9 + 0.2) / 2, 3))
