import numpy as np

from opinor.classic.linear_model import LinearModel

MODEL = LinearModel(["a", "é b", "negligible"], np.array([[1.0, 0.0], [0.5, 2.0], [0.25, 0.251]]), np.eye(2))


def test_scores_sum_the_weights_of_known_features():
    assert MODEL.compute_scores([["a", "é b", "unknown"], ["unknown"]]).tolist() == [[1.5, 2.0], [0.0, 0.0]]


def test_real_valued_features_scale_their_weights():
    assert MODEL.compute_scores([{"a": 2.0, "unknown": 9.0}, {"é b": -1.0}]).tolist() == [[2.0, 0.0], [-0.5, -2.0]]


def test_pruned_model_survives_serialization_exactly():
    pruned = MODEL.prune_features(0.01)
    loaded = LinearModel.from_bytes(pruned.to_bytes())
    assert loaded.feature_names == pruned.feature_names == ["a", "é b"]
    assert np.array_equal(loaded.weights, pruned.weights)
    assert np.array_equal(loaded.transitions, MODEL.transitions)


def test_model_without_features_predicts_a_uniform_distribution():
    assert LinearModel.from_bytes(MODEL.prune_features(9).to_bytes()).predict_probabilities([["a"]]).tolist() == [
        [0.5, 0.5]
    ]
