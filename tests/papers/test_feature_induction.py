from opinor.classic.config import ScorerConfig
from opinor.classic.tagging import predict_spans
from opinor.classic.train.crf import CrfDataset
from opinor.papers.feature_induction import induce_features


def predict_labels(tagger, sentences):
    return [bool(candidates) for candidates in predict_spans(tagger, sentences, ScorerConfig(n_best=1))]


def test_induction_learns_xor_which_base_features_cannot():
    sentences = [[[f"a={a}", f"b={b}"]] for a in (0, 1) for b in (0, 1)]
    expected = [False, True, True, False]
    tags = [[int(label)] for label in expected] * 30
    base_tagger = CrfDataset(sentences * 30).train_tagger(enumerate(tags), 3, variance=1)
    induced = induce_features(sentences * 30, tags, base_tagger, variance=1)
    assert predict_labels(base_tagger, sentences) != expected
    assert predict_labels(induced.tagger, list(map(induced.expand_features, sentences))) == expected
