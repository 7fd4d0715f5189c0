import pytest
from helpers.input_files import build_pdf, convert_document, draw_lines

SCAN = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q\n"
LEFT = ["The union leaders of the town", "condemned the harbour toll", "at a meeting on Monday."]
RIGHT = ["The mayor and her deputy", "praised the bridge over the", "river in a letter."]
THIRD = ["The drivers of the valley", "fear a strike in the", "first week of June."]


def extract_lines(directory, *page_streams):
    return convert_document(directory / "a.pdf", build_pdf(*page_streams)).text.splitlines()


def draw_rows(*columns, pitch=14):
    """Draw `columns`, each an x coordinate with its lines, row by row."""
    return "".join(
        draw_lines(lines[row], x=x, y=700 - pitch * row)
        for row in range(max(len(lines) for _, lines in columns))
        for x, lines in columns
        if row < len(lines)
    )


def test_lines_continue_across_pages(tmp_path):
    first_page = ["The union con-", "demned the plan", "and the"]
    lines = extract_lines(tmp_path, draw_lines(*first_page), draw_lines("mayor praised it."), "")
    assert lines == [*first_page, "mayor praised it."]


def test_alternating_headers_and_page_numbers_are_removed(tmp_path):
    bodies = [[f"Body {letter} opens here and", f"body {letter} runs on", f"to line {letter}"] for letter in "abcd"]
    pages = [
        draw_lines(*body)
        + draw_lines(f"Harbour Review {number}" if number % 2 else "Mara Voss", y=770)
        + draw_lines(numeral, x=300, y=30)
        for number, (body, numeral) in enumerate(zip(bodies, ["i", "ii", "iii", "iv"], strict=True))
    ]
    assert extract_lines(tmp_path, *pages) == [line for body in bodies for line in body]


def test_header_on_only_the_second_page_is_removed_and_the_title_is_kept(tmp_path):
    first_page = draw_lines("A New Toll", y=770) + draw_lines("On Monday", "the mayor")
    second_page = draw_lines("Harbour Review", y=770) + draw_lines("praised the", "toll.")
    assert extract_lines(tmp_path, first_page, second_page) == [
        "A New Toll",
        "On Monday",
        "the mayor",
        "praised the",
        "toll.",
    ]


@pytest.mark.parametrize("x", [20, 560])
def test_line_numbers_in_either_margin_are_removed(tmp_path, x):
    columns = sorted([(x, ["1", "2", "3", "4"]), (60, [*LEFT, "12 boats stayed in."])])
    assert extract_lines(tmp_path, draw_rows(*columns, pitch=24)) == [*LEFT, "12 boats stayed in."]


def test_three_columns_drawn_by_row_under_a_title(tmp_path):
    title = "A long title that runs across all three of the columns on this page of the review"
    page = draw_lines(title, y=730) + draw_rows((50, LEFT), (230, RIGHT), (410, THIRD))
    assert extract_lines(tmp_path, page) == [title, *LEFT, *RIGHT, *THIRD]


def test_table_rows_stay_together(tmp_path):
    page = draw_rows((50, ["2024", "2025", "2026"]), (120, ["The Dock Union"] * 3), (300, ["Opposes the new toll"] * 3))
    assert extract_lines(tmp_path, page) == [
        f"{year} The Dock Union Opposes the new toll" for year in (2024, 2025, 2026)
    ]


def test_scan_with_a_text_layer_is_read(tmp_path):
    assert extract_lines(tmp_path, SCAN + draw_lines(*LEFT)) == LEFT


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        pytest.param(build_pdf(SCAN), "OCR", id="scan"),
        pytest.param(build_pdf(SCAN + draw_lines("Downloaded from the archive on 2 March", y=20)), "OCR", id="stamp"),
        pytest.param(build_pdf(draw_lines("Archive copy"), SCAN, SCAN), "2 of its 3 pages", id="cover"),
        pytest.param(b"%PDF-1.4 and no more", "cannot be read", id="truncated"),
    ],
)
def test_pdf_without_text_fails(tmp_path, content, expected):
    error = convert_document(tmp_path / "a.pdf", content).error
    assert error.startswith("a.pdf") and expected in error
