import random

from helpers import tiny_model

from opinor.neural.tokenization import split_words
from opinor.neural.train.augmentation import Augmenter
from opinor.neural.train.dataset import build_gold_examples

SENTENCES = [
    split_words('On Monday the minister, Ines Varga, criticizes the "harbour toll" at length.'),
    split_words("A teacher has told Tomas Reyl that the council denounces the proposal."),
]
GOLD_EXAMPLES = [example for document in tiny_model.build_corpus() for example in build_gold_examples(document)]
AUGMENTER = Augmenter(SENTENCES, GOLD_EXAMPLES)


def augment_repeatedly(words, seed=0):
    rng = random.Random(seed)
    return ["".join(AUGMENTER.augment_sentence(words, rng)) for _ in range(500)]


def test_names_words_and_quotation_marks_change():
    texts = augment_repeatedly(SENTENCES[0])
    assert any("Tomas Reyl" in text for text in texts)
    assert any("denounces" in text for text in texts)
    assert any("toll" in text and '"' not in text for text in texts)


def test_speech_tags_negation_addresses_and_markup_are_added():
    texts = augment_repeatedly(SENTENCES[1])
    for phrase in ('," the mayor ', "has not told", "://", "</"):
        assert any(phrase in text for text in texts), phrase


def test_recombination_swaps_spans_of_the_same_role():
    rng = random.Random(0)
    assert "".join(GOLD_EXAMPLES[0].words) == "The mayor praised the toll."
    texts = {"".join(AUGMENTER.recombine_spans(GOLD_EXAMPLES[0], rng)) for _ in range(300)}
    assert {"The dock union praised the toll.", "The mayor condemned the toll."} <= texts
    assert "The mayor praised the new bridge." in texts


def test_the_seed_determines_the_output():
    assert augment_repeatedly(SENTENCES[0]) == augment_repeatedly(SENTENCES[0]) != augment_repeatedly(SENTENCES[0], 1)
