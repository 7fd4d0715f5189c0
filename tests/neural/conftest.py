import pytest
from helpers import tiny_model as tiny

from opinor.neural.pretrained import read_pretrained


@pytest.fixture(scope="session")
def encoder_directory(tmp_path_factory):
    return tiny.write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def encoder(encoder_directory):
    return read_pretrained(encoder_directory)
