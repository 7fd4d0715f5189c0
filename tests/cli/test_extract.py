import gzip
import io
import json
import re
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import pytest
from helpers.batch import FACTUAL_TEXT, NEGATIVE_TEXT, POSITIVE_TEXT, build_article_rows, cache_models  # noqa: F401
from helpers.input_files import write_jsonl
from helpers.output_files import read_output

from opinor.batch.processor import DocumentResult
from opinor.cli.terminal_renderer import TerminalRenderer
from opinor.document import Document, Opinion, Span

STATEMENT_TEXT = "The port authority said that 4,200 lorries crossed the bridge in March."


@pytest.fixture
def enable_terminal(capsys, monkeypatch):
    """Return a function that makes stdout a TTY. Call it in the test body, where capsys has replaced stdout."""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "110")
    monkeypatch.delenv("NO_COLOR", raising=False)
    return lambda: monkeypatch.setattr(sys.stdout, "isatty", lambda: True)


def strip_ansi_styles(output):
    return re.sub(r"\x1b\[[\d;]*m", "", output)


def test_records_go_to_stdout_and_the_summary_to_stderr(run):
    status, stdout, stderr = run("extract", "--text", POSITIVE_TEXT)
    document = Document.from_dict(json.loads(stdout))
    assert (status, document.id, document.text) == (0, "1", POSITIVE_TEXT)
    assert [(opinion.source.text, opinion.expression.text) for opinion in document.opinions] == [
        ("The mayor", "praised")
    ]
    assert re.fullmatch(r"1 document in [\d.]+ s: 1 opinion\.\n", stderr)


def test_standard_input_is_one_document(run, monkeypatch):
    text = f"“Café”\r\n\r\n{POSITIVE_TEXT}\r\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("cp1252"))))
    assert json.loads(run("extract", "-").out)["text"] == text


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "xlsx", "parquet"])
def test_every_output_format_includes_empty_and_failed_documents(run, tmp_path, suffix):
    rows = [
        {"id": "007", "source": "Gazette", "text": POSITIVE_TEXT},
        {"id": "007", "text": FACTUAL_TEXT},
        {"id": "x", "text": []},
    ]
    status, stdout, stderr = run("extract", write_jsonl(tmp_path / "in.jsonl", rows), "-o", tmp_path / f"out.{suffix}")
    assert (status, stdout) == (1, "") and "1 document failed" in stderr and "in.jsonl, line 3" in stderr
    first_row, empty_row, failed_row = read_output(tmp_path / f"out.{suffix}")
    assert [row["id"] for row in (first_row, empty_row, failed_row)] == ["007", "007", "x"]
    assert not first_row["error"] and not empty_row["error"] and failed_row["error"]
    if suffix == "jsonl":
        assert first_row["meta"] == {"source": "Gazette"} and empty_row["opinions"] == []
    else:
        assert list(first_row)[:3] == ["id", "input_source", "sentence"] and not empty_row["expression"]
        assert [first_row[name] for name in ("input_source", "sentence", "source")] == [
            "Gazette",
            POSITIVE_TEXT,
            "The mayor",
        ]


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_an_output_can_be_gzipped(run, tmp_path, suffix):
    for name in (f"out.{suffix}", f"out.{suffix}.gz"):
        run("extract", "--text", POSITIVE_TEXT, "-o", tmp_path / name)
    assert gzip.decompress((tmp_path / name).read_bytes()) == (tmp_path / f"out.{suffix}").read_bytes()


def test_the_summary_counts_empty_and_non_english_documents(run, tmp_path):
    (tmp_path / "empty.txt").write_text(" \n")
    (tmp_path / "ru.txt").write_text("Мэр похвалила новый портовый сбор.", encoding="utf-8")
    status, _, stderr = run("extract", tmp_path)
    assert status == 0 and "1 document had no text: 'empty.txt'" in stderr
    assert re.search(r"1 document did not look English.*'ru\.txt'", stderr)


def test_only_overwrite_replaces_an_output_and_never_an_input(run, tmp_path):
    input_path, output_path = write_jsonl(tmp_path / "in.jsonl", build_article_rows(1)), tmp_path / "out.jsonl"
    original_input = input_path.read_bytes()
    output_path.write_text("{}")
    for options in ([], ["--resume"]):
        result = run("extract", input_path, "-o", output_path, *options)
        assert result.status == 2 and "--overwrite" in result.err and output_path.read_text() == "{}"
    assert (
        run("extract", input_path, "-o", output_path, "--overwrite").status == 0
        and read_output(output_path)[0]["id"] == "000"
    )
    (tmp_path / "link.jsonl").symlink_to(input_path)
    for argument, output_name in [(input_path, "in.jsonl"), (input_path, "link.jsonl"), (tmp_path, "in.jsonl")]:
        assert "never replaced" in run("extract", argument, "-o", tmp_path / output_name, "--overwrite").err
    assert input_path.read_bytes() == original_input


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ([], "Pass either"),
        (["in.csv", "--text", "x"], "Pass either"),
        (["She praised it."], "use --text"),
        (["--text", "x", "--resume"], "-o OUT"),
        (["--text", "x", "-o", "out.doc"], "which format"),
        (["--text", "x", "-o", "out.csv", "--workers", "0"], "Pass 1 or more"),
        (["--text", "x", "-o", "out.csv", "--min-confidence", "80"], "from 0 to 1"),
        (["--text", "x", "-o", "out.csv", "--model", "missing"], "No model"),
        (["in.csv", "-o", "out.csv"], "The columns are: 'a', 'b'"),
        (["--text", "x", "--author-column", "a"], "no column 'a' for --author-column"),
        (["in.csv", "--text-column", "a", "--author-column", "c"], "can name an author: 'b'"),
        (["in.csv", "--text-column", "a", "--author-column", "c", "-o", "out.csv"], "can name an author: 'b'"),
        (["in.csv"], "The columns are: 'a', 'b'"),
    ],
)
def test_invalid_arguments_print_an_error_and_create_no_files(run, tmp_path, monkeypatch, arguments, expected_message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("a,b\n1,2\n")
    status, stdout, stderr = run("extract", *arguments)
    assert (status, stdout) == (2, "") and expected_message in stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_a_terminal_gets_a_highlighted_view(run, enable_terminal):
    enable_terminal()
    stdout = run("extract", "--text", f"{FACTUAL_TEXT} {NEGATIVE_TEXT}").out
    assert (
        NEGATIVE_TEXT in strip_ansi_styles(stdout)
        and FACTUAL_TEXT not in strip_ansi_styles(stdout)
        and "Local fishermen → condemned" in strip_ansi_styles(stdout)
    )
    assert re.search(r"\x1b\[[\d;]+mcondemned", stdout)


def test_an_empty_result_reports_what_the_filters_removed(run, enable_terminal):
    enable_terminal()
    assert "no opinions; 1 statement hidden, use --statements" in run("extract", "--text", STATEMENT_TEXT).out
    assert "statement" in run("extract", "--text", STATEMENT_TEXT, "--statements").out
    assert (
        "no opinions; 1 hidden by --min-confidence"
        in run("extract", "--text", POSITIVE_TEXT, "--min-confidence", "1").out
    )


def test_the_renderer_shows_every_field_and_neutralizes_markup_and_escapes(capsys):
    text = "She\n  hates [red]tolls[/red] \x1b]0;title\x07 :smile: \ud83d\u202e now"
    spans = Span.of(text, (6, 11)), Span.of(text, (0, 3)), "opinion", (Span.of(text, (12, 28)),)
    document = Document("\x1b[2J[b]", text, (Opinion(*spans, "negative", "[i]Ines", ("\x9bthe clerk",), 0.97),))
    TerminalRenderer(show_ids=True).render_result(DocumentResult(document.id, None, Counter(), document))
    assert [line.strip() for line in strip_ansi_styles(capsys.readouterr().out).strip().splitlines()] == [
        "�[2J[b]",
        "She hates [red]tolls[/red] �]0;title� :smile: �� now",
        "97% She ([i]Ines) → hates → [red]tolls[/red]  negative  via �the clerk",
    ]


def test_escape_sequences_in_file_names_are_neutralized(run, tmp_path):
    (tmp_path / "\x1b[2J.pdf").write_text("")
    (tmp_path / "\x1b[2J.csv").write_text("a,b\n1,2")
    for stderr in (run("extract", tmp_path).err, run("extract", tmp_path / "\x1b[2J.csv").err):
        assert "[2J.csv" in stderr and "\x1b" not in stderr


def test_format_libraries_are_imported_lazily():
    program = "import sys, opinor.cli.extract, opinor.integrations.dataframes; print(*sys.modules)"
    imported_modules = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout.split()
    heavy_modules = (
        "bs4 docx filelock loky pandas polars pyarrow pypdfium2 pyspark python_calamine trafilatura xlsxwriter"
    )
    assert "opinor.formats.collection" in imported_modules and not set(heavy_modules.split()) & set(imported_modules)


def test_wildcards_that_the_shell_did_not_expand_are_expanded(run, tmp_path):
    directory = tmp_path / "news [2026]"
    directory.mkdir()
    for name in ("b.txt", "a.txt", "c.md", "?.md"):
        (directory / name).write_text(FACTUAL_TEXT)
    stdout = run("extract", directory / "*.txt", directory / "?.md").out
    assert [json.loads(line)["id"] for line in stdout.splitlines()] == ["a.txt", "b.txt", "?.md"]
    assert "There is no file" in run("extract", directory / "*.pdf").err


@pytest.mark.parametrize(("platform", "expected_key"), [("win32", "Ctrl-Z"), ("linux", "Ctrl-D")])
def test_the_prompt_names_the_platforms_end_of_input_key(run, monkeypatch, platform, expected_key):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"")))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    terminal_sys = SimpleNamespace(**vars(sys) | {"platform": platform})  # libraries must see the real platform
    monkeypatch.setattr("opinor.cli.extract.sys", terminal_sys)
    assert expected_key in run("extract", "-").err
