import json
import shutil

import pytest

import opinor
from opinor.models.manifest import MANIFEST_FILENAME, locate_model


def load_with_options(directory, **overrides):
    """Load a copy of the shipped model with other manifest options. An override of None removes the key."""
    manifest_path = shutil.copytree(locate_model("classic"), directory / "model") / MANIFEST_FILENAME
    manifest = json.loads(manifest_path.read_text())
    options = {name: value for name, value in (manifest["options"] | overrides).items() if value is not None}
    manifest_path.write_text(json.dumps(manifest | {"options": options}))
    return opinor.load(manifest_path.parent)


@pytest.fixture(scope="module")
def extractor():
    return opinor.load("classic", statements=True)


def list_links(document):
    return [
        (opinion.kind, opinion.expression.text, opinion.source and opinion.source.text) for opinion in document.opinions
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The mayor criticized the toll.", [("opinion", "criticized", "The mayor")]),
        ("The toll was condemned by the fishermen.", [("opinion", "was condemned", "the fishermen")]),
        (
            "She praised the ferry, blamed the council and demanded a vote.",
            [("opinion", verb, "She") for verb in ("praised", "blamed", "demanded")],
        ),
        ("The ferry left at noon.", []),
    ],
)
def test_shipped_model_extracts_links_from_simple_sentences(extractor, text, expected):
    assert list_links(extractor(text)) == expected


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("the ferry carried 300 cars on Monday", "statement"),
        ("the toll is a shameful, utterly stupid disgrace", "opinion"),
    ],
)
def test_reported_clause_determines_the_kind_of_said(extractor, content, kind):
    assert (kind, "said", "The captain") in list_links(extractor(f"The captain said that {content}."))


def test_batching_does_not_change_results(extractor):
    texts = ["Yes", "Teachers fear the cuts, a spokesman said.", "?!", "Who likes the toll?"]
    assert [list_links(document) for document in extractor.pipe(texts)] == [
        list_links(extractor(text)) for text in texts
    ]


def test_feature_version_mismatch_is_rejected(tmp_path):
    with pytest.raises(opinor.ModelError, match="trained with features 0, but this version of Opinor requires 1"):
        load_with_options(tmp_path, features=0)


def test_thresholds_missing_from_the_manifest_default_to_the_shipped_values(extractor, tmp_path):
    loaded = load_with_options(tmp_path, srl_threshold=None, speech_threshold=None, reranker_threshold=None)
    assert loaded.scorer.config == extractor.scorer.config
    config = loaded.scorer.config
    assert (config.srl_threshold, config.speech_threshold, config.reranker_threshold) == (0.35, 0.03, 0.05)


@pytest.mark.parametrize("name", ["srl_threshold", "speech_threshold", "reranker_threshold"])
def test_manifest_thresholds_change_the_scores(extractor, tmp_path, name):
    def compute_scores(scorer):
        [candidates] = scorer.propose_candidates(["The captain said that the toll is a disgrace."])
        return candidates.expressions, candidates.link.tobytes()

    assert compute_scores(load_with_options(tmp_path, **{name: 1}).scorer) != compute_scores(extractor.scorer)


@pytest.mark.parametrize("value", [1.5, "0.3", float("nan")])
def test_invalid_threshold_is_rejected(tmp_path, value):
    with pytest.raises(opinor.ModelError, match="'srl_threshold' must be a probability"):
        load_with_options(tmp_path, srl_threshold=value)
