"""Time a large report in Chromium, which must be on the PATH, and `opinor stances` on growing inputs.

python benchmarks/report.py [--opinions N] [--stance-rows N ...]
"""

import argparse
import contextlib
import io
import random
import shutil
import tempfile
import time
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

from playwright.sync_api import sync_playwright

from opinor import Document, Opinion, Span
from opinor.cli import main as run_cli
from opinor.formats.tabular.jsonl import serialize_record
from opinor.report import build_report

OPINIONS_PER_DOCUMENT = 20
# Runs in the page, and returns the seconds from the action until every view is rendered and painted.
TIME_ACTION_SCRIPT = """async ({selector, value}) => {
  const [main, startTime] = [document.querySelector("main"), performance.now()];
  const control = document.querySelector(selector);
  if (value === null) control.click();
  else Object.assign(control, { value }).dispatchEvent(new Event("input", { bubbles: true }));
  do await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  while (main.ariaBusy === "true");
  return (performance.now() - startTime) / 1000;
}"""
ACTIONS = [
    ("Select a cell of the matrix", "#matrix td button", None),
    ("Clear the filters", "#clear", None),
    ("Sort by confidence", "[name=order]", "confident"),
    ("Filter by confidence", "[name=confidence]", "0.1"),
    ("Filter by date", "[name=from]", "2024-02-01"),
    ("Search the sentences", "[name=search]", "ba"),
    ("Search the targets", "[name=target_search]", "a"),
    ("Filter by a column", "[name='column.outlet']", "Outlet 1"),
]


def generate_documents(opinion_count):
    """Yield documents of 25-word sentences, each with one opinion. Words and holders follow Zipf's law."""
    rng = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfglmnprst" for vowel in "aeiou"]
    vocabulary = ["".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(30_000)]
    cumulative_weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    for document_index in range(opinion_count // OPINIONS_PER_DOCUMENT):
        text, opinions = "", []
        for _ in range(OPINIONS_PER_DOCUMENT):
            surname, verb, *words = rng.choices(vocabulary, cum_weights=cumulative_weights, k=23)
            holder = f"Ines {surname.title()}a"
            spans, start = [], len(text)
            for wording in holder, f"{verb}ed", " ".join(["the", *words[: rng.randint(1, 7)]]):
                spans.append(Span(start, start + len(wording), wording))
                start += len(wording) + 1
            source, expression, target = spans
            polarity, confidence = rng.choice(["positive", "negative", "neutral"]), round(rng.random(), 3)
            opinions.append(Opinion(expression, source, "opinion", (target,), polarity, holder, (), confidence))
            text += f"{holder} {verb}ed the {' '.join(words)}.\n\n"
        meta = {"date": str(date(2024, 1, 1) + timedelta(document_index % 900)), "outlet": f"Outlet {rng.randrange(7)}"}
        yield Document(f"a{document_index}", text, tuple(opinions), meta)


def benchmark_report(opinion_count, directory):
    documents = list(generate_documents(opinion_count))
    start_time = time.process_time()
    html = build_report(documents).html
    timings = [("Build the report (CPU)", time.process_time() - start_time)]
    path = directory / "report.html"
    path.write_text(html, encoding="utf-8")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page()
        page.goto("about:blank")
        start_time = time.perf_counter()
        page.goto(path.as_uri(), timeout=0)
        page.wait_for_selector("main[aria-busy=false]", timeout=0)
        timings.append(("Open it", time.perf_counter() - start_time))
        for name, selector, value in ACTIONS:
            timings.append((name, page.evaluate(TIME_ACTION_SCRIPT, {"selector": selector, "value": value})))
    print(f"{opinion_count:,} generated opinions. The report is {len(html) / 1e6:.1f} MB.\n")
    print("| Step | Seconds |\n|---|---:|")
    print("\n".join(f"| {name} | {seconds:.2f} |" for name, seconds in timings))


def benchmark_stances(row_counts, directory):
    print("\n| Rows | `opinor stances --by outlet --by month`, CPU seconds | Microseconds per row |\n|---:|---:|---:|")
    records_path, output_path = directory / "results.jsonl", directory / "stances.csv"
    for row_count in row_counts:
        with records_path.open("wb") as file:
            file.writelines(map(serialize_record, generate_documents(row_count)))
        start_time = time.process_time()
        with contextlib.redirect_stderr(io.StringIO()) as messages:
            options = ["-o", str(output_path), "--overwrite", "--by", "outlet", "--by", "month"]
            exit_status = run_cli(["stances", str(records_path), *options])
        seconds = time.process_time() - start_time
        if exit_status:
            raise SystemExit(messages.getvalue())
        print(f"| {row_count:,} | {seconds:.1f} | {1e6 * seconds / row_count:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opinions", type=int, default=100_000, help="0 skips the report")
    parser.add_argument("--stance-rows", type=int, nargs="*", default=[100_000, 1_000_000])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        if args.opinions:
            benchmark_report(args.opinions, Path(directory))
        if args.stance_rows:
            benchmark_stances(args.stance_rows, Path(directory))


if __name__ == "__main__":
    main()
