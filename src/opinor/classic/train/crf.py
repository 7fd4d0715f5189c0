"""Train a linear-chain CRF with CRFsuite and export its weights, since CRFsuite has no n-best search."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite

from opinor.classic.linear_model import FeatureRows, LinearModel

# With L-BFGS's default memory of 6, the same held-out scores take three times the iterations.
_LBFGS_PARAMETERS = {"max_iterations": 50, "num_memories": 30}
_UNSEEN_TAG_WEIGHT = -30.0

TagSequences = Iterable[tuple[int, Sequence[int]]]
"""The sentences to train on: each one's index in the dataset, and its gold tags."""


class CrfDataset:
    """Sentence features in CRFsuite's format, converted once and shared by taggers that train on subsets of them."""

    def __init__(self, sentence_features: Sequence[FeatureRows]) -> None:
        frequencies = Counter(chain.from_iterable(chain.from_iterable(sentence_features)))
        self.feature_names = [name for name, frequency in frequencies.items() if frequency > 1]
        # CRFsuite exports weights as text, which arbitrary feature names could corrupt, so it receives numeric ids.
        feature_ids = {name: b"%d" % index for index, name in enumerate(self.feature_names)}
        self.item_sequences = [
            pycrfsuite.ItemSequence([list(filter(None, map(feature_ids.get, row))) for row in rows])
            for rows in sentence_features
        ]

    def train_tagger(self, tag_sequences: TagSequences, tag_count: int, *, variance: float) -> LinearModel:
        """`variance` is that of the Gaussian prior on the weights."""
        with TemporaryDirectory() as temp_directory:
            model_path = Path(temp_directory, "crf")
            self.train_crfsuite_model(tag_sequences, model_path, variance=variance)
            return self.export_weights(model_path, tag_count)

    def train_crfsuite_model(self, tag_sequences: TagSequences, model_path: Path, *, variance: float) -> None:
        trainer = pycrfsuite.Trainer(verbose=False)
        for sentence_index, tags in tag_sequences:
            trainer.append(self.item_sequences[sentence_index], list(map(str, tags)))
        trainer.set_params({"c2": 0.5 / variance, "feature.possible_transitions": True, **_LBFGS_PARAMETERS})
        trainer.train(str(model_path))

    def export_weights(self, model_path: Path, tag_count: int) -> LinearModel:
        with pycrfsuite.Tagger().open(str(model_path)) as tagger:
            model = tagger.info()
        weights, transitions = np.zeros((len(self.feature_names), tag_count)), np.zeros((tag_count, tag_count))
        for matrix, exported_weights in ((weights, model.state_features), (transitions, model.transitions)):
            for (row, tag), weight in exported_weights.items():
                matrix[int(row), int(tag)] = weight
        # A tag that is absent from the training data would have weight zero, and outscore tags with negative weights.
        unseen_tags = [tag for tag in range(tag_count) if str(tag) not in model.labels]
        transitions[:, unseen_tags] = transitions[unseen_tags, :] = _UNSEEN_TAG_WEIGHT
        return LinearModel(self.feature_names, weights, transitions)
