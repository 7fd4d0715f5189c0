import random

import numpy as np
import pycrfsuite
import pytest
from helpers.brute_force import compute_probability, draw_score_batch, enumerate_paths, is_valid_bio
from hypothesis import given
from hypothesis import strategies as st

from opinor.decoding.bio_spans import build_bio_chains, encode_bio_tags
from opinor.decoding.linear_chain_crf import ChainBatch


@given(draw_score_batch(), st.sampled_from([1, 3, 10]), st.booleans())
def test_n_best_paths_match_brute_force(batch, n, use_bio):
    chains = build_bio_chains(*batch) if use_bio else ChainBatch(*batch[:2], np.array(batch[2]))
    paths = chains.find_best_paths(n)
    for sentence, scores in enumerate(enumerate_paths(*batch, is_valid_bio if use_bio else lambda path: True)):
        ranked_paths = paths.tags[chains.starts[sentence] :][: batch[2][sentence]].T.tolist()
        assert list(map(tuple, ranked_paths))[: len(scores)] == list(scores)[:n]
        assert paths.scores[sentence].tolist() == pytest.approx([*scores.values(), *[-np.inf] * n][:n])


@given(draw_score_batch())
def test_marginals_match_brute_force(batch):
    expected = [
        [compute_probability(scores, lambda path, i=i, tag=tag: path[i] == tag) for tag in range(len(batch[1]))]
        for scores, length in zip(enumerate_paths(*batch), batch[2], strict=True)
        for i in range(length)
    ]
    assert build_bio_chains(*batch).compute_marginals() == pytest.approx(np.array(expected), abs=1e-9)


def test_best_path_and_marginals_match_crfsuite(tmp_path):
    rng = random.Random(0)
    paths = [encode_bio_tags(8, [((start, start + rng.randint(1, 3)), 0)]) for start in rng.choices(range(6), k=60)]
    sentences = [[[f"w{tag + rng.randrange(3)}"] for tag in path] for path in paths]
    trainer = pycrfsuite.Trainer(verbose=False)
    for sentence, path in zip(sentences, paths, strict=True):
        trainer.append(sentence, list(map(str, path)))
    trainer.train(str(tmp_path / "crf"))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(tmp_path / "crf"))
    weights = tagger.info()
    emissions = [[weights.state_features.get((word, tag), 0) for tag in "012"] for rows in sentences for [word] in rows]
    transitions = [[weights.transitions.get((from_tag, to_tag), 0) for to_tag in "012"] for from_tag in "012"]
    chains = ChainBatch(np.array(emissions), np.array(transitions), np.full(60, 8))

    tags, marginals = [], []
    for sentence in sentences:
        tags += map(int, tagger.tag(sentence))
        marginals += [[tagger.marginal(tag, i) for tag in "012"] for i in range(8)]
    assert chains.find_best_paths(1).tags[:, 0].tolist() == tags
    assert chains.compute_marginals() == pytest.approx(np.array(marginals), abs=1e-4)
