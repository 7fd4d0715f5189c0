import io

import pytest

from opinor.errors import InputError
from opinor.formats import encoding
from opinor.formats.encoding import decode_text, read_lines

TEXT = "“Inés’s toll” – £5…\r\nsecond\rthird\n\0\x1b[0m last"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_supported_encodings_decode_to_the_same_text(codec):
    assert decode_text(TEXT.encode(codec)) == TEXT


def test_utf16_without_byte_order_mark():
    assert decode_text("The mayor praised it.".encode("utf-16-le")) == "The mayor praised it."


def test_big_endian_utf16_with_a_lone_surrogate():
    assert decode_text("\ufeffcut \ud83d here".encode("utf-16-be", "surrogatepass")) == "cut \ud83d here"


def test_concatenation_of_two_encodings():
    assert decode_text(b"plain\n" * 50_000 + "café\n".encode() + "café\n".encode("cp1252")).endswith("café\ncafé\n")


@pytest.mark.parametrize("invalid_bytes", [b"\xe2\x80", b"\x9d", b"\xa0", b"\xf0\x9f"])
def test_invalid_bytes_do_not_corrupt_the_rest_of_the_line(invalid_bytes):
    text = decode_text("José, ".encode() + invalid_bytes + ", “Müller”".encode())
    assert text.startswith("José, ") and text.endswith(", “Müller”")


def test_lines_end_only_at_cr_and_lf():
    assert list(read_lines(io.BytesIO("a\u2028b\x85c…\rd\r\ne".encode()))) == ["a\u2028b\x85c…\r", "d\r\n", "e"]


@pytest.mark.parametrize("data", ["cut".encode("utf-16") + b"x", bytes(range(1, 8)) * 9])
def test_undecodable_data_is_rejected(data):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        decode_text(data)


def test_line_over_the_limit_is_rejected(monkeypatch):
    monkeypatch.setattr(encoding, "MAX_LINE_LENGTH", 10)
    with pytest.raises(InputError, match="limit"):
        decode_text(b"x" * 11)
