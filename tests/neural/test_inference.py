import numpy as np
import pytest

from opinor.neural.inference import EncodedBatch
from opinor.neural.types import TAG_COUNT, EncoderOutput

OUTSIDE, BEGIN, INSIDE, BEGIN_STATEMENT, _, BEGIN_JUDGMENT, INSIDE_JUDGMENT = range(TAG_COUNT)


def find_expressions(*sentences, order=None):
    """Each sentence is a list of tags, of which the network is certain. `order` is that of the sentences' rows."""
    order = list(order or range(len(sentences)))
    logits = 12.0 * np.eye(TAG_COUNT)[[tag for index in order for tag in sentences[index]]]
    word_counts = np.array(list(map(len, sentences)))
    first_rows = np.empty_like(word_counts)
    first_rows[order] = np.cumsum(word_counts[order]) - word_counts[order]
    batch = EncodedBatch(None, EncoderOutput(logits, None, None), first_rows, word_counts)
    return [[(candidate.span, candidate.kind) for candidate in row] for row in batch.find_expressions(0.15)]


def test_sentences_with_only_outside_tags_have_no_expression():
    assert find_expressions([OUTSIDE] * 3, [OUTSIDE]) == [[], []]


def test_every_expression_of_a_dense_sentence_is_found():
    assert find_expressions([BEGIN, INSIDE, OUTSIDE] * 30) == [[((n, n + 2), "opinion") for n in range(0, 90, 3)]]


def test_judgments_have_their_own_tags():
    assert find_expressions([OUTSIDE, BEGIN_JUDGMENT, INSIDE_JUDGMENT]) == [[((1, 3), "judgment")]]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_an_expression_never_crosses_a_sentence_boundary(order):
    expressions = find_expressions([OUTSIDE, BEGIN], [INSIDE, OUTSIDE, BEGIN_STATEMENT], [BEGIN, INSIDE], order=order)
    assert expressions[0] == [((1, 2), "opinion")]
    assert ((2, 3), "statement") in expressions[1]
    assert expressions[2] == [((0, 2), "opinion")]
