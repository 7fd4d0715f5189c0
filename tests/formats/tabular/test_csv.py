import csv
import io

import pytest
from helpers.input_files import convert_content, read_documents, read_with_warnings, write_files
from hypothesis import given
from hypothesis import strategies as st

from opinor.errors import InputError

ROWS = [
    ["id", "kind", "text"],
    ["007", "Article", 'Inés said: "No, thanks; it’s unfair."'],
    ["007", "Story", "First line.\nTweet\nComment\n\nLast line, at last."],
    ["9", "Text", " She praised the toll | loudly."],
]
EXPECTED = [(row_id, text, {"kind": kind}, None) for row_id, kind, text in ROWS[1:]]


def format_csv(rows=ROWS, **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def parse_csv(tmp_path):
    def parse_content(content, name="in.csv", **columns):
        documents = convert_content(tmp_path / name, content, **columns)
        return [(document.id, document.text, document.meta, document.error) for document in documents]

    return parse_content


@pytest.mark.parametrize("text_name", ["text", "Full Text", "Meldung"])
@pytest.mark.parametrize(
    "serialize",
    [
        pytest.param(format_csv, id="clean"),
        pytest.param(lambda rows: format_csv(rows, delimiter=";").encode("cp1252"), id="european excel"),
        pytest.param(lambda rows: format_csv(rows, delimiter="\t").encode("utf-16"), id="unicode text"),
        pytest.param(lambda rows: format_csv(rows, delimiter="|", quoting=csv.QUOTE_ALL), id="pipes"),
        pytest.param(lambda rows: format_csv(rows, quoting=csv.QUOTE_ALL, lineterminator="\r"), id="old mac"),
        pytest.param(lambda rows: format_csv(rows, quoting=csv.QUOTE_ALL).replace('","', '", "'), id="spaces"),
        pytest.param(
            lambda rows: format_csv(rows, quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"), id="spark"
        ),
        pytest.param(lambda rows: "sep=;\r\n" + format_csv(rows, delimiter=";"), id="sep line"),
        pytest.param(lambda rows: "Article\nExported,Monday\n,,\n" + format_csv(rows), id="title"),
        pytest.param(lambda rows: format_csv([*rows[:2], [], ["  "], *rows[2:], ["", "", ""]]), id="empty rows"),
        pytest.param(lambda rows: format_csv([["", *row, ""] for row in rows]), id="empty columns"),
        pytest.param(lambda rows: format_csv([rows[0], *([*row, ""] for row in rows[1:])]), id="trailing separators"),
        pytest.param(lambda rows: format_csv([["ID ", "kind ", rows[0][2].upper()], *rows[1:]]), id="letter case"),
    ],
)
def test_dialects_and_layouts_yield_the_same_documents(parse_csv, serialize, text_name):
    assert parse_csv(serialize([["id", "kind", text_name], *ROWS[1:]])) == EXPECTED


@given(st.lists(st.text(' a,;|\t"\\\r\n\0é', max_size=12), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_arbitrary_texts_round_trip(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(format_csv([["id", "text"], *enumerate(texts)], delimiter=delimiter).encode())
    assert [(document.text, document.error) for document in read_documents(path)] == [(text, None) for text in texts]


def test_long_empty_and_nan_cells_are_texts(parse_csv):
    long_text = "word " * 40_000
    assert [text for _, text, _, _ in parse_csv(f"id,text\n1,{long_text}\n2,\n3,NaN\n")] == [long_text, "", "NaN"]


def test_single_column_keeps_its_commas(parse_csv):
    assert parse_csv("text\nYes, she likes it.\nNo, he does not.\n") == [
        ("1", "Yes, she likes it.", {}, None),
        ("2", "No, he does not.", {}, None),
    ]


def test_unquoted_tsv_keeps_its_quotes(parse_csv):
    texts = ['"Great," she said.', '"It never closes', "Plain.", 'It is 6"', '"Quoted"', '"Open', 'closed"']
    content = "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert [(text, error) for _, text, _, error in parse_csv(content, "in.tsv")] == [(text, None) for text in texts]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("2,x,Yes, she does,", "has 5 cells"),
        ('2,x,"Never closed,', "opens a quote"),
        ("2,x", "has 2 of the header's 4"),
    ],
)
def test_only_the_invalid_row_fails(parse_csv, row, expected):
    first, failure, *rest = parse_csv(f'id,paper,text,note\n1,x,Good.,\n{row}\n3,x,Fine.,\n4,x,"Well, yes.",\n')
    assert failure[:2] == ("2", "") and f"in.csv, line 3 {expected}" in failure[3]
    assert [(text, error) for _, text, _, error in [first, *rest]] == [
        ("Good.", None),
        ("Fine.", None),
        ("Well, yes.", None),
    ]


def test_repeated_and_blank_labels_get_unique_names(parse_csv):
    assert parse_csv(",a,a,text\n0,1,2,Hi\n") == [("1", "Hi", {"column_1": "0", "a": "1", "a_2": "2"}, None)]
    assert list(parse_csv("a,a,a_2,a,text\n1,2,3,4,Hi\n")[0][2]) == ["a", "a_3", "a_2", "a_4"]


def test_two_prose_columns_require_a_selection(parse_csv):
    content = "key,lead,rest\nk,She praised the new toll,He blamed the old council\n"
    with pytest.raises(InputError, match=r"--text-column.*'key', 'lead', 'rest'"):
        parse_csv(content)
    assert parse_csv(content, text="REST", id="key")[0][:2] == ("k", "He blamed the old council")
    with pytest.raises(InputError, match=r"no column 'body'.*'key', 'lead', 'rest'"):
        parse_csv(content, text="body")


def test_body_is_preferred_to_title(parse_csv):
    content = "title,body\nToll divides the small town,The mayor praised the toll on Monday\n"
    assert parse_csv(content)[0][1] == "The mayor praised the toll on Monday"


def test_file_without_a_header_is_rejected(parse_csv):
    with pytest.raises(InputError, match="Add a header row"):
        parse_csv("She likes it.\nHe hates the toll very much.\n")


def test_detected_header_and_text_column_are_reported(tmp_path):
    _, warnings = read_with_warnings(write_files(tmp_path, {"in.csv": "Export\n\nid,body\n1,She likes it\n"}))
    assert "the header is line 3" in warnings[0] and "column 'body'" in warnings[1]


@pytest.mark.parametrize(
    ("content", "expected_texts"),
    [
        ('text\toutlet\n"Open\tA\nPlain\tB\nclosed"\tC\n', ['"Open', "Plain", 'closed"']),
        ('text\tnote\n"Open\tA\nPlain\tB"\n', ['"Open', "Plain"]),
        ('text\n"Open\nHe said "no" twice\nPlain\n"Quoted"\n', ['"Open', 'He said "no" twice', "Plain", '"Quoted"']),
        ('id\ttext\n1\t"Two\nlines"\n2\t"He said ""no"""\n', ["Two\nlines", 'He said "no"']),
    ],
)
def test_stray_quotes_in_a_tsv_join_no_rows(parse_csv, content, expected_texts):
    assert [text for _, text, _, _ in parse_csv(content, "in.tsv")] == expected_texts


def test_stray_quotes_in_a_csv_fail_one_row(parse_csv):
    failure, *rest = parse_csv('id,text\nA1,"Open\nA2,Plain\nA3,closed"\n')
    assert "line 2 opens a quote" in failure[3]
    assert [text for _, text, _, _ in rest] == ["Plain", 'closed"']


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id,text,outlet\n1,Good.,A\n2,First.\nSecond.\nThird.,B\n3,Fine.,C\n", "line 3 continues to line 5"),
        ("outlet,text,day\nPost,Good.,1\nStar,First\nand second,2\nPost,Fine.,3\n", "line 3 continues to line 4"),
        ("id,text\n1,Good.\nOn Monday, she left.\n3,Fine.\n", "line 3 starts with 'On Monday' instead of an id"),
    ],
)
def test_unquoted_line_break_is_one_failed_row(parse_csv, content, expected):
    first, failure, last = parse_csv(content)
    assert expected in failure[3] and (first[1], last[1]) == ("Good.", "Fine.")


def test_omitted_trailing_cells_are_accepted(parse_csv):
    rows = parse_csv("id,text,note\n1,Good\n2,Fine\n3,Well,x\n")
    assert [(text, error) for _, text, _, error in rows] == [("Good", None), ("Fine", None), ("Well", None)]


@pytest.mark.parametrize("answer_index", [0, 1, 2])
@pytest.mark.parametrize("question", ["Your view", "What did you think of the new harbour toll?"])
def test_answer_that_resembles_a_column_name_is_not_the_header(parse_csv, question, answer_index):
    answers = ["She praised the new toll on Monday.", "He blamed the old council for it.", "They fear a long strike."]
    answers.insert(answer_index, "Comment")
    content = format_csv([["respondent", question], *([f"R{index}", answer] for index, answer in enumerate(answers))])
    assert [text for _, text, _, _ in parse_csv(content)] == answers
