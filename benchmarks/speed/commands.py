"""Time the commands other than `extract`, and `extract` on document files."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.speed.inputs import ArticleCorpus, count_words, write_input
from benchmarks.speed.timing import format_duration, measure_seconds, print_table, run_opinor

_DOCUMENT_COUNT, _TRAINING_DOCUMENT_COUNT = 200, 10


def run_benchmark(corpus: ArticleCorpus, models: Sequence[str], temp_directory: Path) -> None:
    sizes = {name: inputs[0] for name, inputs in corpus.build_inputs_by_size("default").items()}
    columns = [_time_record_commands(_extract_records(texts, temp_directory)) for texts in sizes.values()]
    rows = [[f"`opinor {name}`", *(format_duration(column[name]) for column in columns)] for name in columns[0]]
    print_table("Commands on the default model's records, with start-up.", ["", *sizes], rows)

    texts, rows = corpus.take_articles(corpus.scale_count(_DOCUMENT_COUNT)), []
    for suffix in ("txt", "html", "docx"):
        seconds = measure_seconds(
            partial(run_opinor, "extract", write_input(texts, suffix, temp_directory), "--workers", 1)
        )
        rows.append([f"`opinor extract`, a directory of {len(texts):,} `.{suffix}` files", format_duration(seconds)])
    rows.append(["`opinor patterns`", format_duration(measure_seconds(partial(run_opinor, "patterns")))])
    texts = corpus.take_articles(max(corpus.scale_count(_TRAINING_DOCUMENT_COUNT), 3))
    gold = _extract_records(texts, temp_directory)
    for index, model in enumerate(models):
        options = ("--scorer", "classic") if model == "classic" else ("--from", model, "--epochs", "1")
        seconds = measure_seconds(partial(run_opinor, "train", gold, "-o", gold.with_name(f"model-{index}"), *options))
        rows.append([f"`opinor train {' '.join(options)}`, on {count_words(texts):,} words", format_duration(seconds)])
    print_table("Single runs, with start-up.", ["", "Time"], rows)


def _extract_records(texts: list[str], temp_directory: Path) -> Path:
    input_path = write_input(texts, "jsonl", temp_directory)
    run_opinor("extract", input_path, "-o", input_path.with_stem("records"), "--workers", 1)
    return input_path.with_stem("records")


def _time_record_commands(records_path: Path) -> dict[str, float]:
    commands = {
        "report -o OUT.html": ("report", records_path, "-o", records_path.with_name("report.html")),
        "report -o OUT.csv": ("report", records_path, "-o", records_path.with_name("holders.csv")),
        "evaluate": ("evaluate", records_path, records_path),
        "convert --to brat": ("convert", records_path, "-o", records_path.with_name("brat")),
        "convert --from brat": ("convert", records_path.with_name("brat"), "-o", records_path.with_name("brat.jsonl")),
        "convert --to label-studio": ("convert", records_path, "-o", records_path.with_name("tasks.json")),
    }
    return {name: measure_seconds(partial(run_opinor, *arguments)) for name, arguments in commands.items()}
