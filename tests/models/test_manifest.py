import json
import shutil

import pytest

import opinor
from opinor.decoding.calibration import IDENTITY_CALIBRATION
from opinor.decoding.objective import DEV_CONF
from opinor.models.manifest import MANIFEST_FILENAME, ModelBundle, locate_model, read_model, write_model
from opinor.pipeline.row_confidence import RowCalibration

MODEL = ModelBundle(
    scorer="classic",
    options={"n_best": 3},
    decoder_config=DEV_CONF,
    calibration=IDENTITY_CALIBRATION,
    row_calibration=RowCalibration(min_confidence=0.3),
    training={"documents": 2},
    files={"weights.npz": b"numbers"},
)


@pytest.fixture
def model_directory(tmp_path):
    write_model(tmp_path / "model", MODEL, "# Card")
    return tmp_path / "model"


def get_load_error(model_directory):
    with pytest.raises(opinor.ModelError) as caught:
        opinor.load(model_directory)
    assert str(model_directory) in str(caught.value)
    return str(caught.value)


def test_a_model_is_read_as_it_was_written(model_directory):
    assert read_model(locate_model(str(model_directory))) == MODEL


def test_an_unknown_name_lists_the_shipped_models():
    with pytest.raises(opinor.ModelError, match=r"No model at 'clasic'.*classic"):
        opinor.load("clasic")


def test_a_changed_or_missing_file_is_named(model_directory):
    (model_directory / "weights.npz").write_bytes(b"numb")
    assert "weights.npz is damaged" in get_load_error(model_directory)
    (model_directory / "weights.npz").unlink()
    assert "weights.npz" in get_load_error(model_directory)


@pytest.mark.parametrize("content", [b"", b'{"format": 1, "sco', b"[]", b"\xff\x00"])
def test_a_manifest_that_does_not_parse_is_reported(model_directory, content):
    (model_directory / MANIFEST_FILENAME).write_bytes(content)
    assert "train the model again" in get_load_error(model_directory)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "has model format 99"),
        ({"scorer": "oracle"}, "'oracle'"),
        ({"calibration": [1]}, "'calibration' must have"),
        ({"decoder": {"keep_link": "high"}}, "'keep_link' must be a finite number"),
        ({"row_calibration": {"weights": [1]}}, "'row_calibration.weights' must have"),
        ({"decoder": {"luck": 1}}, "luck"),
    ],
)
def test_an_invalid_entry_in_the_manifest_is_named(model_directory, change, message):
    (model_directory / MANIFEST_FILENAME).write_text(
        json.dumps(json.loads((model_directory / MANIFEST_FILENAME).read_text()) | change)
    )
    assert message in get_load_error(model_directory)


@pytest.mark.parametrize("name", ["default", "accurate", "mpqa", "classic"])
def test_a_shipped_model_with_any_file_truncated_is_rejected(tmp_path, name):
    model_directory = shutil.copytree(locate_model(name), tmp_path / name)
    for filename, content in read_model(model_directory).files.items():
        (model_directory / filename).write_bytes(content[:-1])
        assert f"{filename} is damaged" in get_load_error(model_directory)
        (model_directory / filename).write_bytes(content)
