from dataclasses import replace

from helpers.tiny_model import find_span

from opinor import Document, Opinion
from opinor.neural.train.dataset import build_gold_examples
from opinor.neural.types import REPORTER, SOURCE, TARGET

TEXT = "Rain fell. Ines hates tolls and queues."
HATES, INES = find_span(TEXT, "hates"), find_span(TEXT, "Ines")


def build_example(opinion):
    return list(build_gold_examples(Document("1", TEXT, (opinion,))))[1]


def test_null_fields_are_masked_and_empty_fields_are_not():
    unannotated, empty = build_example(Opinion(HATES, INES)), build_example(Opinion(HATES, None, targets=(), via=()))
    assert unannotated.tags.argmax(axis=1).tolist() == [0, 1, 0, 0, 0, 0]
    assert unannotated.boundaries[0, SOURCE, :, 0].tolist() == [1, 1]
    assert not unannotated.boundaries[0, [TARGET, REPORTER]].any()
    assert not (unannotated.null_roles.any() or unannotated.polarities.any())
    assert empty.null_roles.tolist() == [[1, 1, 1]]


def test_several_targets_share_the_probability_and_are_counted():
    example = build_example(Opinion(HATES, INES, targets=(find_span(TEXT, "tolls"), find_span(TEXT, "queues"))))
    assert example.boundaries[0, TARGET, 0].tolist() == [0, 0, 0.5, 0, 0.5, 0]
    assert example.extra_target_counts.tolist() == [1]


def test_a_source_in_another_sentence_counts_as_null():
    assert build_example(Opinion(HATES, find_span(TEXT, "Rain"))).null_roles[0, SOURCE] == 1


def test_text_outside_the_annotated_sentences_gives_no_example():
    examples = build_gold_examples(Document("1", TEXT, sentences=((0, 10),)))
    assert ["".join(example.words) for example in examples] == ["Rain fell."]


def test_only_heads_that_are_output_count_as_masked():
    complete = Opinion(HATES, INES, targets=(), polarity="negative", via=())
    assert not build_example(complete).has_masked_heads()
    assert not build_example(Opinion(HATES, INES, "statement", via=())).has_masked_heads()
    for field in ("targets", "polarity", "via"):
        assert build_example(replace(complete, **{field: None})).has_masked_heads()
