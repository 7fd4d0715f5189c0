import json
import random
import runpy

import pytest
from helpers.annotations import find_span, perturb_span, perturb_stances

import opinor

TEXT = "Mora said the union fears cuts. She praised the deal."


def make_span(phrase):
    return find_span(TEXT, phrase).to_dict()


GOLD = {
    "id": "a",
    "text": TEXT,
    "opinions": [
        {"expression": make_span("fears"), "source": make_span("the union"), "polarity": "negative"},
        {"expression": make_span("praised"), "source": make_span("She"), "polarity": "positive"},
    ],
}


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def perturb_record(document, rng):
    """Simulate a weak model on a gold record: spans are shifted, dropped and invented, and fields are corrupted."""
    text = document["text"]

    def sample_span():
        start = rng.randrange(len(text))
        return perturb_span({"start": start, "end": start + 8}, text, rng)

    opinions = []
    for opinion in document["opinions"]:
        for _ in range(rng.choice([0, 1, 1, 1, 1, 2])):
            source = rng.choice([opinion["source"]] * 6 + [None, sample_span()])
            opinions.append(
                {
                    "kind": rng.choice([opinion["kind"]] * 6 + ["opinion", "statement"]),
                    "expression": perturb_span(rng.choice([opinion["expression"]] * 8 + [sample_span()]), text, rng),
                    "source": source and perturb_span(source, text, rng),
                    "targets": [
                        perturb_span(target, text, rng)
                        for target in opinion["targets"] or [sample_span()]
                        if rng.random() < 0.8
                    ],
                    "polarity": rng.choice([opinion["polarity"], opinion["polarity"], "neutral", None]),
                    "holder": rng.choice([*opinion["agents"][-1:] * 4, "someone", None]),
                    "via": rng.choice([opinion["agents"][1:-1]] * 4 + [[], ["someone"], None]),
                    "confidence": rng.random(),
                }
            )
    opinions.sort(key=lambda opinion: (opinion["expression"]["start"], opinion["expression"]["end"]))
    if rng.random() < 0.03:
        return {"id": document["id"], "text": text, "opinions": [], "error": "unreadable"}
    return {"id": document["id"], "text": text, "opinions": opinions}


@pytest.mark.parametrize(("offset", "step"), [(0, 3), (1, 40), (2, 90)])
def test_every_metric_equals_the_reference_scorer(data, run, tmp_path, offset, step):
    reference = runpy.run_path(str(data.parent / "tools" / "score.py"))
    gold = reference["read"](data / "mpqa-reference.jsonl")[offset::step]
    rng = random.Random(offset)
    predicted = [perturb_record(document, rng) for document in reversed(gold)]
    expected = reference["score"](gold, predicted)

    outcome = run(
        "evaluate", write_records(tmp_path / "g.jsonl", gold), write_records(tmp_path / "p.jsonl", predicted), "--json"
    )

    metrics = json.loads(outcome.out)
    failed = expected.pop("failed")
    assert (metrics["failed"], outcome.status) == (failed, int(failed > 0))
    assert len(expected) == 5 * 3 + 3
    assert {name: {key: metrics[name][key] for key in metric} for name, metric in expected.items()} == expected


def test_the_table_has_a_row_for_each_metric(run, tmp_path):
    gold = write_records(tmp_path / "gold.jsonl", [GOLD])
    predicted = write_records(tmp_path / "out.jsonl", [GOLD | {"opinions": GOLD["opinions"][:1]}])
    status, out, _ = run("evaluate", gold, predicted)
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in out.splitlines()]
    assert status == 0
    assert ["link", "exact", "100.0", "50.0", "66.7", "66.7 to 66.7", "2", ""] in rows
    assert ["polarity", "accuracy", "100.0", "100.0 to 100.0", "1 opinions"] in rows
    assert "Signature: avg:micro" in out


def test_model_option_scores_the_same_as_saved_predictions(run, tmp_path):
    gold = write_records(tmp_path / "gold.jsonl", [GOLD])
    write_records(tmp_path / "out.jsonl", [opinor.extract(TEXT).to_dict() | {"id": "a"}])
    direct = run("evaluate", gold, "--model", "default", "--json")
    assert direct.out == run("evaluate", gold, tmp_path / "out.jsonl", "--json").out
    assert json.loads(direct.out)["link/overlap"]["f"] > 0


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ([], [GOLD], "The gold has no documents"),
        ([GOLD], [GOLD | {"id": "b"}], "no prediction for document 'a'"),
        ([GOLD], [GOLD, GOLD], "'a' is used 2 times in the predictions"),
        ([GOLD], [GOLD | {"text": TEXT + " More."}], "differs between the gold and the predictions"),
        ([GOLD | {"text": " " + TEXT}], [GOLD], "gold.jsonl:1: document 'a': opinion 1, expression says 'fears'"),
    ],
)
def test_incompatible_files_give_a_one_line_error(run, tmp_path, gold, predicted, message):
    status, out, err = run(
        "evaluate", write_records(tmp_path / "gold.jsonl", gold), write_records(tmp_path / "out.jsonl", predicted)
    )
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_predictions_or_a_model_is_required(run, tmp_path):
    status, _, err = run("evaluate", write_records(tmp_path / "gold.jsonl", [GOLD]))
    assert status == 2
    assert "either a file of predictions or --model" in err


def test_stance_metrics_equal_the_reference_scorer_overall_and_by_genre(data, run, tmp_path):
    reference = runpy.run_path(str(data.parent / "tools" / "score_stance.py"))
    gold_path = data / "open-corpus" / "dev.jsonl"
    gold, rng = reference["read_records"](gold_path), random.Random(1)
    predicted = [perturb_stances(record, rng) for record in gold]
    expected = reference["score_stances"](gold, predicted)

    stance = json.loads(run("evaluate", gold_path, write_records(tmp_path / "out.jsonl", predicted), "--json").out)[
        "stance"
    ]

    actual = {"all": stance, **stance.pop("genres")}
    assert actual.keys() == expected.keys() and len(actual) > 2
    for genre, levels in actual.items():
        assert levels.pop("flipped") == expected[genre].pop("flipped")
        for metric in levels.values():
            del metric["interval"]
        assert levels == {name: metric for name, metric in expected[genre].items() if metric["gold"]}


@pytest.mark.parametrize("genre_fields", [{"genre": "news"}, {"meta": {"genre": "news"}}])
def test_table_has_a_row_for_each_genre(run, tmp_path, genre_fields):
    record = GOLD | {"opinions": [GOLD["opinions"][0] | {"targets": [make_span("cuts")], "holder": "the union"}]}
    gold = write_records(tmp_path / "gold.jsonl", [record | genre_fields])
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in run("evaluate", gold, gold).out.splitlines()]
    assert ["news", "100.0", "100.0 to 100.0", "100.0", "100.0 to 100.0", "0.0%", "1"] in rows
