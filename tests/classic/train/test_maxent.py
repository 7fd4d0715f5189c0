import pytest

from opinor.classic.train.maxent import train_maxent

ROWS = [["bias", "a"], ["bias", "b"], ["bias", "c"]]


@pytest.mark.parametrize(("labels", "label_count"), [([0, 1, 1], 2), ([2, 0, 1], 3), ([0, 2, 0], 3), ([1, 2, 1], 3)])
def test_labels_are_learned_and_an_unseen_label_is_never_predicted(labels, label_count):
    probabilities = train_maxent(ROWS * 20, labels * 20, label_count, variance=1).predict_probabilities(ROWS)
    assert probabilities.argmax(axis=1).tolist() == labels
    assert probabilities[:, sorted(set(labels))].sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(("labels", "probability"), [([], 0.5), ([1, 1, 1], 0.8)])
def test_fewer_than_two_labels_yield_the_smoothed_prior(labels, probability):
    assert train_maxent(ROWS[: len(labels)], labels, 2, variance=1).predict_probabilities(ROWS)[:, 1] == pytest.approx(
        probability
    )
