from math import nan

import pytest

from opinor.decoding.objective import DecoderConfig


@pytest.mark.parametrize("overrides", [{"capacity": 0}, {"capacity": 1.5}, {"keep_link": "2"}, {"statement": nan}])
def test_invalid_coefficient_is_rejected(overrides):
    with pytest.raises(ValueError, match=next(iter(overrides))):
        DecoderConfig(**overrides)
