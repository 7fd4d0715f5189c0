from functools import partial
from xml.etree import ElementTree

import networkx
import pandas
import pytest
from helpers.documents import NEWS, make_document, make_sentence, write_records

from opinor.formats.records import read_records
from opinor.report import stance_table

TABLE_READERS = {
    ".csv": pandas.read_csv,
    ".tsv": pandas.read_table,
    ".xlsx": partial(pandas.read_excel, engine="calamine"),
    ".parquet": pandas.read_parquet,
}
GRAPH_READERS = {".gexf": networkx.read_gexf, ".graphml": networkx.read_graphml}


@pytest.mark.parametrize("suffix", TABLE_READERS)
def test_each_table_format_matches_the_data_frame(run, tmp_path, suffix):
    results, output = write_records(tmp_path, NEWS), tmp_path / f"stances{suffix}"
    assert run("stances", results, "-o", output, "--by", "outlet", "--by", "month").status == 0
    expected = stance_table(read_records(results), by=["outlet", "month"])
    assert TABLE_READERS[suffix](output).to_dict("records") == expected.to_dict("records")


@pytest.mark.parametrize("suffix", GRAPH_READERS)
@pytest.mark.parametrize("group_by", [[], ["outlet"]])
def test_networkx_reads_one_signed_edge_for_each_row(run, tmp_path, suffix, group_by):
    results, output = write_records(tmp_path, NEWS), tmp_path / f"stances{suffix}"
    assert run("stances", results, "-o", output, *(f"--by={name}" for name in group_by)).status == 0
    graph = GRAPH_READERS[suffix](output)
    assert graph.is_directed()
    rows = []
    for holder, target, edge in graph.edges(data=True):
        rows.append([holder, target, *(edge[name] for name in [*group_by, "positive", "negative", "documents"])])
        assert edge["weight"] * edge["sign"] == edge["positive"] - edge["negative"]  # no pair in NEWS has both signs
    assert sorted(rows) == sorted(stance_table(read_records(results), by=group_by).values.tolist())
    edge_ids = [element.get("id") for element in ElementTree.parse(output).iterfind(".//{*}edge")]
    assert len(set(edge_ids)) == len(rows)


@pytest.mark.parametrize("suffix", GRAPH_READERS)
def test_markup_and_reserved_column_names_do_not_corrupt_a_graph(run, tmp_path, suffix):
    sentence = make_sentence("<b>A & B</b> Ltd", "fears", "the toll", "negative")
    results = write_records(tmp_path, [make_document("1", sentence, weight="x\x01\ud800", type="news")])
    run("stances", results, "-o", tmp_path / f"g{suffix}", "--by", "weight", "--by", "type")
    [(holder, _, edge)] = GRAPH_READERS[suffix](tmp_path / f"g{suffix}").edges(data=True)
    assert (holder, edge["weight"], edge["input_weight"], edge["input_type"]) == (sentence.source, 1, "x��", "news")


def test_formulas_are_escaped(run, tmp_path):
    results = write_records(tmp_path, [make_document("1", make_sentence("=SUM(1)", "fears", "@toll", "negative"))])
    run("stances", results, "-o", tmp_path / "s.csv")
    assert (tmp_path / "s.csv").read_text("utf-8-sig").splitlines()[1] == "'=SUM(1),'@toll,0,1,1"


def test_the_list_of_merges_can_be_edited_into_aliases(run, tmp_path):
    results, output, merges = write_records(tmp_path, NEWS), tmp_path / "s.csv", tmp_path / "merges.csv"
    run("stances", results, "-o", output, "--merges", merges)
    original_table = output.read_text("utf-8-sig")
    arguments = "stances", results, "-o", output, "--overwrite", "--aliases", merges
    assert run(*arguments).status == 0
    assert output.read_text("utf-8-sig") == original_table
    merge_list = merges.read_text("utf-8-sig")
    merges.write_text(merge_list.replace("Mayor Ines Varga,Ines Varga,title,2", "Mayor Ines Varga,,title,2"))
    run(*arguments)
    assert "Mayor Ines Varga,the toll,1,0,1" in output.read_text("utf-8-sig")


def test_uncounted_opinions_and_missing_values_are_reported(run, tmp_path):
    outcome = run("stances", write_records(tmp_path, NEWS[:2] + NEWS[3:]), "-o", tmp_path / "s.csv", "--by", "title")
    assert "'title' is empty for 2 documents" in outcome.err
    documents = [make_document("1", make_sentence(None, "feared", "the toll", "negative"))]
    outcome = run("stances", write_records(tmp_path, documents), "-o", tmp_path / "s.gexf")
    assert "Not counted: 1 positive or negative opinion" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "s.html"], ".gexf"),
        (["-o", "s.csv", "--target", "Nobody Known"], "No holder or target is named 'Nobody Known'"),
        (["-o", "s.csv", "--aliases", "missing.csv"], "missing.csv"),
        (["-o", "s.csv", "--merges", "s.csv"], "Use two paths"),
    ],
)
def test_invalid_arguments_write_nothing(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    outcome = run("stances", write_records(tmp_path, NEWS), *arguments)
    assert outcome.status == 2
    assert message in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["results.jsonl"]
