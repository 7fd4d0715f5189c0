import pytest

from opinor import InputError
from opinor.aggregation.aliases import read_aliases


@pytest.mark.parametrize(
    "content",
    [
        "Ms Varga,Inés Varga\nOkafor,\n".encode(),
        "variant,name\r\n\r\nMs Varga, Inés Varga\r\nOkafor,Okafor\r\n".encode("utf-8-sig"),
        "Variant;Name;rule\nMs Varga;Inés Varga;title\nOkafor;;\n".encode("cp1252"),
        "Ms Varga\tInés Varga\nOkafor\t\n".encode("utf-16"),
        "Ms Varga = Inés Varga\nOkafor =\n".encode(),
    ],
)
def test_common_encodings_and_delimiters_are_equivalent(tmp_path, content):
    (tmp_path / "aliases.csv").write_bytes(content)
    assert read_aliases(tmp_path / "aliases.csv") == {"Ms Varga": "Inés Varga", "Okafor": "Okafor"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Okafor", "expected a variant and a name"),
        ("Okafor, Jr.,Tomas Okafor", "Quote a cell"),
        ("ms. varga,Lena Varga", "mapped to both"),
        ('"Okafor,Tomas Okafor', "unexpected end of data"),
    ],
)
def test_an_invalid_row_is_reported_with_its_line(tmp_path, line, message):
    (tmp_path / "aliases.csv").write_text(f"Ms Varga,Ines Varga\n{line}\n")
    with pytest.raises(InputError, match=rf"aliases\.csv:2: .*{message}"):
        read_aliases(tmp_path / "aliases.csv")
