"""Read an aliases file, and list merges as a table in the same format."""

import csv
from pathlib import Path

from opinor.aggregation.name_groups import NameGroups
from opinor.aggregation.name_normalization import compute_name_key, normalize_wording
from opinor.aggregation.summary_table import SummaryTable
from opinor.errors import InputError
from opinor.formats.encoding import read_lines
from opinor.formats.input_file import InputFile
from opinor.formats.tabular.cell_values import escape_formula

_HEADER = ["variant", "name"]
_MERGE_COLUMNS = {"variant": str, "name": str, "rule": str, "mentions": int}
_DELIMITERS = "\t=;,"


def read_aliases(path: Path) -> dict[str, str]:
    """Read rows of a variant and the name to count it as. An empty name maps the variant to itself."""
    input_file = InputFile(path, str(path))
    with input_file.wrap_errors(), input_file.open() as stream:
        lines = list(read_lines(stream))
    first_line = next((line for line in lines if line.strip()), "")
    delimiter = next((delimiter for delimiter in _DELIMITERS if delimiter in first_line), ",")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    aliases: dict[str, str] = {}
    names_by_key: dict[str, str] = {}
    column_count = len(_HEADER)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if not aliases and [cell.lower() for cell in cells[:2]] == _HEADER:
                column_count = len(cells)
            elif any(cells):
                variant, name = _parse_row(cells, column_count)
                previous_name = names_by_key.setdefault(compute_name_key(normalize_wording(variant)), name)
                if previous_name != name:
                    raise InputError(f"{variant!r} is mapped to both {previous_name!r} and {name!r}. Keep one.")
                aliases[variant] = name
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}:{reader.line_num}: {error}") from error
    return aliases


def build_merge_table(names: NameGroups) -> SummaryTable:
    rows = [
        (variant.wording, label, variant.rule, variant.mention_count) for label, variant in names.iter_merged_variants()
    ]
    return SummaryTable("merges", _MERGE_COLUMNS, rows)


def _parse_row(cells: list[str], column_count: int) -> tuple[str, str]:
    if len(cells) < len(_HEADER) or not cells[0] or any(cells[column_count:]):
        raise InputError(
            f"expected a variant and a name, but found {cells!r:.80}. "
            "Write rows such as: Ms Varga,Ines Varga. Quote a cell that contains the delimiter."
        )
    variant, name = map(_unescape_formula, cells[:2])
    return variant, name or variant


def _unescape_formula(cell: str) -> str:
    return cell[1:] if cell and escape_formula(cell[1:]) == cell else cell
