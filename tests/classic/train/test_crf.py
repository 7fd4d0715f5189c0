import random

import numpy as np
import pycrfsuite

from opinor.classic.config import ScorerConfig
from opinor.classic.tagging import predict_spans
from opinor.classic.train.crf import CrfDataset
from opinor.decoding.bio_spans import encode_bio_tags
from opinor.decoding.linear_chain_crf import ChainBatch


def test_exported_weights_reproduce_crfsuite_best_paths_for_any_feature_names(tmp_path):
    rng = random.Random(0)
    words = ["a --> b: 1", "é", "}", "0", " ", "\t", "😀"]
    paths = [
        encode_bio_tags(9, [((start, start + rng.randint(1, 3)), rng.randrange(2))])
        for start in rng.choices(range(7), k=80)
    ]
    rows = [[["bias", words[tag + rng.randrange(3)]] for tag in path] for path in paths]
    dataset = CrfDataset(rows)
    dataset.train_crfsuite_model(enumerate(paths), tmp_path / "crf", variance=1)
    model = dataset.export_weights(tmp_path / "crf", 5)
    chains = ChainBatch(
        np.concatenate([model.compute_scores(features) for features in rows]), model.transitions, np.full(80, 9)
    )
    with pycrfsuite.Tagger().open(str(tmp_path / "crf")) as tagger:
        crfsuite_tags = [int(tag) for items in dataset.item_sequences for tag in tagger.tag(items)]
    assert set(crfsuite_tags) == set(range(5))
    assert chains.find_best_paths(1).tags[:, 0].tolist() == crfsuite_tags


def test_kind_absent_from_training_is_not_proposed():
    rows = [[["a"], ["b"]]] * 10
    tagger = CrfDataset(rows).train_tagger(enumerate([[0, 1]] * 10), 5, variance=1)
    [candidates] = predict_spans(tagger, [[["new"], ["b"]]], ScorerConfig())
    assert {candidate.kind for candidate in candidates} == {"opinion"}
