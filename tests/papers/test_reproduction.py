import itertools
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from opinor import InputError
from opinor.papers.published import LINKS_2006, SOURCES_2005
from opinor.papers.reproduction import reproduce_papers

SOURCES = ["The mayor", "Ines Varga", "Fishermen", "The council", "Our neighbours", "The minister", "Teachers"]
VERBS = ["praised", "condemned", "feared", "welcomed", "rejected", "said", "visited"]
TARGETS = ["the toll", "the ferry", "a new bridge", "the market", "the harbour", "it", "the school", "a tax", "the dam"]


def write_mpqa_document(directory, name, source, verb, target):
    text = f"{source} {verb} {target}."
    start = len(source) + 1
    event = "objective-speech-event" if verb == "said" else "direct-subjective"
    annotations = (
        f'1\t0,{len(source)}\tstring\tGATE_agent\t nested-source="w,one"\n'
        f'2\t{start},{start + len(verb)}\tstring\tGATE_{event}\t nested-source="w,one"\n'
    )
    files = {
        f"docs/{name}": text,
        f"man_anns/{name}/gateman.mpqa.lre.2.0": "" if verb == "visited" else annotations,
        f"man_anns/{name}/gatesentences.mpqa.2.0": f"1\t0,{len(text)}\tstring\tGATE_sentence\t\n",
    }
    for path, content in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text(content)


@pytest.fixture(scope="module")
def corpus_directory(tmp_path_factory):
    """441 single-sentence documents, in MPQA's layout."""
    directory, names = tmp_path_factory.mktemp("corpus"), []
    for index, words in enumerate(itertools.product(SOURCES, VERBS, TARGETS)):
        names.append(f"day/{index}")
        write_mpqa_document(directory, names[-1], *words)
    (directory / "doclist.attitudeSubset").write_text("")
    (directory / "doclist.mpqaOriginalSubset").write_text("\n".join(names))
    return directory


@pytest.fixture(scope="module")
def completed_run(corpus_directory, tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("reproduction")
    return SimpleNamespace(
        output_directory=output_directory, tables=reproduce_papers(corpus_directory, output_directory, fold_count=2)
    )


def find_table_row(tables, *leading_cells):
    rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in tables.splitlines())
    [row] = [row for row in rows if tuple(row[: len(leading_cells)]) == leading_cells]
    return row


def test_every_published_row_appears_exactly_once(completed_run):
    for system, matches in (SOURCES_2005 | LINKS_2006).items():
        for match, published in matches.items():
            assert find_table_row(completed_run.tables, system, match)[-2] == "{} / {} / {}".format(*published)


@pytest.mark.parametrize("system", ["CRF-FI + patterns", "ILP+SRL-f-10, NO.CONF", "classic ILP-10"])
def test_systems_learn_a_regular_corpus(completed_run, system):
    assert float(find_table_row(completed_run.tables, system, "exact")[2].split("/")[-1]) > 85


def test_srl_baseline_has_lower_precision(completed_run):
    assert float(find_table_row(completed_run.tables, "SRL", "overlap")[2].split("/")[1]) < 85


def test_tables_and_chart_are_written(completed_run):
    output_directory, tables = completed_run.output_directory, completed_run.tables
    assert (output_directory / "tables.md").read_text() == f"{tables}\n"
    assert "2 of 10 folds: 80 documents" in tables
    assert "NEAREST-n" in "".join(ElementTree.parse(output_directory / "f1-by-n.svg").getroot().itertext())


def test_rerun_executes_only_missing_steps_and_gives_the_same_tables(corpus_directory, completed_run, tmp_path):
    output_directory = shutil.copytree(completed_run.output_directory, tmp_path / "again")
    [deleted_step] = output_directory.glob("steps/fold-2-2006-*")
    deleted_step.unlink()
    steps = []
    assert (
        reproduce_papers(
            corpus_directory, output_directory, fold_count=2, progress=lambda _, *counts: steps.append(counts)
        )
        == completed_run.tables
    )
    assert steps == [(11, 11), (5, 6), (6, 6)]


def test_changed_annotations_invalidate_cached_results(corpus_directory, completed_run, tmp_path):
    edited, output_directory = (
        shutil.copytree(corpus_directory, tmp_path / "edited"),
        shutil.copytree(completed_run.output_directory, tmp_path / "again"),
    )
    (edited / "man_anns/day/0/gateman.mpqa.lre.2.0").write_text("")

    def interrupt_after_parsing(stage, completed_count, total):
        if stage != "Parsing":
            raise KeyboardInterrupt(completed_count)

    with pytest.raises(KeyboardInterrupt, match="0"):
        reproduce_papers(edited, output_directory, fold_count=2, progress=interrupt_after_parsing)


def test_counts_are_stored_per_document(completed_run):
    [path] = completed_run.output_directory.glob("steps/fold-1-classic-*")
    assert {len(documents) for documents in json.loads(path.read_bytes()).values()} == {40}


def test_command_prints_the_tables_and_one_fold_tests_no_claim(corpus_directory, completed_run, tmp_path, run):
    output_directory = shutil.copytree(completed_run.output_directory, tmp_path / "again")
    status, stdout, _ = run("reproduce", corpus_directory, "--folds", 1, "-o", output_directory)
    assert (status, stdout) == (0, (output_directory / "tables.md").read_text())
    assert find_table_row(stdout, "Induction helps", "2005 CRF-FI")[-1] == "needs two folds"


def test_invalid_arguments_are_rejected_before_any_work(corpus_directory, tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        reproduce_papers(corpus_directory, tmp_path / "file")
    with pytest.raises(InputError, match="from 1 to 10"):
        reproduce_papers(corpus_directory, tmp_path / "new", fold_count=11)
    assert not (tmp_path / "new").exists()


def test_manual_has_the_generated_headings_and_table_headers(completed_run):
    def list_structure(markdown):
        lines = [re.sub(r" +", " ", line) for line in markdown.splitlines()]
        headers = {line for line, next_line in itertools.pairwise(lines) if next_line.startswith(("| --", "|--"))}
        return headers | {line for line in lines if line.startswith("## ")}

    manual = (Path(__file__).parents[2] / "docs" / "reproduction.md").read_text("utf-8")
    assert list_structure(completed_run.tables) - list_structure(manual) == set()
