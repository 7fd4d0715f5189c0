"""Split the lines of a CSV or TSV file into records, detecting its dialect and recovering from stray quotes."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from opinor.formats.encoding import MAX_LINE_LENGTH
from opinor.formats.tabular.column_detection import SAMPLE_ROWS, ColumnSelection
from opinor.formats.tabular.header_detection import find_named_header, is_empty_row

_SAMPLE_LINES = 2000
_SAMPLE_CHARACTERS = 500_000


@dataclass(frozen=True, slots=True)
class CsvRecord:
    line_number: int
    cells: list[str]
    lines: Sequence[str]
    has_unclosed_quote: bool = False


@dataclass(frozen=True, slots=True)
class _Dialect:
    delimiter: str
    skip_initial_space: bool
    has_quoting: bool = True

    def parse_record(self, lines: Iterable[str], *, escape_character: str | None = None) -> list[str] | None:
        """Return the cells of the first record in `lines`, or None if its quoting is invalid."""
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            skipinitialspace=self.skip_initial_space,
            escapechar=escape_character,
            quoting=csv.QUOTE_MINIMAL if self.has_quoting else csv.QUOTE_NONE,
            strict=True,
        )
        try:
            return next(reader, [])
        except csv.Error:
            return None

    def split_line(self, line: str) -> list[str]:
        """Split at every delimiter, ignoring quotes."""
        return line.rstrip("\r\n").split(self.delimiter)


class _RewindableLines:
    """Each iteration restarts at the current record's first line, so that a stray quote invalidates one row only."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._unread, self._rewound = iter(lines), deque[str]()
        self.consumed: list[str] = []

    def __iter__(self) -> Iterator[str]:
        self._rewound.extendleft(reversed(self.consumed))
        self.consumed = []
        while (line := self._rewound.popleft() if self._rewound else next(self._unread, None)) is not None:
            self.consumed.append(line)
            yield line


def parse_records(lines: Iterator[str], delimiters: str, selection: ColumnSelection) -> Iterator[CsvRecord]:
    """Yield the non-empty records, using the best of `delimiters`. An earlier delimiter wins a tie."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))  # the default is only 131,072
    first_lines = _read_first_lines(lines)
    dialects = [_Dialect(delimiter, skip_space) for delimiter in delimiters for skip_space in (False, True)]
    dialect = max(dialects, key=lambda dialect: _score_dialect(first_lines, dialect, selection))
    if dialect.delimiter == "\t" and _has_literal_quotes(first_lines, dialect):
        dialect = replace(dialect, has_quoting=False)
    return _parse_with_dialect(chain(first_lines, lines), dialect)


def _read_first_lines(lines: Iterator[str]) -> list[str]:
    first_lines, char_count = [], 0
    for line in islice(lines, _SAMPLE_LINES):
        first_lines.append(line)
        char_count += len(line)
        if char_count > _SAMPLE_CHARACTERS:
            break
    return first_lines


def _parse_with_dialect(lines: Iterable[str], dialect: _Dialect) -> Iterator[CsvRecord]:
    buffer, line_number = _RewindableLines(lines), 1
    while True:
        cells = dialect.parse_record(buffer)
        if not buffer.consumed:
            return
        if cells is None and '\\"' in buffer.consumed[-1]:  # Spark and R's write.table escape quotes with a backslash
            cells = dialect.parse_record(buffer, escape_character="\\")
        if cells is None or (len(buffer.consumed) > 1 and _spans_several_rows(buffer.consumed, len(cells), dialect)):
            line = next(iter(buffer))
            # Tab-separated files often have no quoting, so there a text may start with a literal quote.
            has_unclosed_quote = dialect.delimiter != "\t" and line.count('"') % 2 == 1
            yield CsvRecord(line_number, dialect.split_line(line), buffer.consumed, has_unclosed_quote)
        elif not is_empty_row(cells):
            yield CsvRecord(line_number, cells, buffer.consumed)
        line_number += len(buffer.consumed)
        buffer.consumed = []


def _spans_several_rows(lines: Sequence[str], cell_count: int, dialect: _Dialect) -> bool:
    """Return whether the lines of a multi-line record are separate rows, which two stray quotes have joined."""
    first_row, *other_rows = (dialect.split_line(line) for line in lines if line.strip())
    if len(first_row) < 2 or not other_rows:
        return False
    if dialect.delimiter == "\t":
        # A quoted cell rarely holds tabs, let alone as many per line as a row has.
        has_ids = _has_digit(first_row[0]) and not first_row[0].startswith('"')
        row_count = sum(len(cells) == len(first_row) and (_has_digit(cells[0]) or not has_ids) for cells in other_rows)
        has_quoted_tabs = sum(line.count("\t") for line in lines) >= cell_count
        return has_quoted_tabs and 2 * row_count > len(other_rows)
    # Prose contains commas, so an equal cell count proves nothing. Each line must also start with a similar id.
    id_pattern = _mask_digits(first_row[0])
    return (
        "0" in id_pattern
        and cell_count > 1
        and len(first_row) >= cell_count
        and all(len(cells) >= cell_count and _mask_digits(cells[0]) == id_pattern for cells in other_rows)
    )


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _mask_digits(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _has_literal_quotes(first_lines: Sequence[str], dialect: _Dialect) -> bool:
    """Return whether the file has a quote that a CSV writer would have escaped, and no sign of such a writer."""
    has_unescaped_quote = False
    for index, record in enumerate(_parse_with_dialect(first_lines, dialect)):
        raw_cells = dialect.split_line(record.lines[0])
        if record.cells == raw_cells:
            has_unescaped_quote |= '"' in record.lines[0]
            continue
        has_escaped_character = any('"' in cell or "\t" in cell for cell in record.cells)
        has_quoted_line_break = len(record.lines) > 1 and len(record.cells) > 1
        if index == 0 or has_escaped_character or has_quoted_line_break:
            return False
    return has_unescaped_quote and sum(line.count('"') for line in first_lines) > 1


def _score_dialect(first_lines: Sequence[str], dialect: _Dialect, selection: ColumnSelection) -> tuple[float, ...]:
    """Score how well `dialect` parses the first lines. csv.Sniffer uses character counts, which prose misleads."""
    sample = [record.cells for record in islice(_parse_with_dialect(first_lines, dialect), SAMPLE_ROWS)]
    if not sample:
        return ()
    header_index = find_named_header(sample, selection)
    has_header = header_index is not None
    rows = sample[header_index or 0 :]
    column_count = len(rows[0]) if has_header else Counter(map(len, rows)).most_common(1)[0][0]
    full_rows = [cells for cells in rows if len(cells) == column_count]
    full_fraction = len(full_rows) / len(rows)
    has_columns = column_count > 1 and (full_fraction > 0.5 or header_index == 0)
    padded_cell_count = sum(cell.startswith(" ") for cell in full_rows[0][1:])
    return has_columns, full_fraction > 0.5, has_header, full_fraction, column_count, -padded_cell_count
