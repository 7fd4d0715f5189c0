import sys


def test_non_corpus_directory_is_rejected_and_nothing_is_written(run, tmp_path):
    status, stdout, stderr = run("reproduce", tmp_path, "-o", tmp_path / "results")
    assert (status, stdout) == (2, "")
    assert "is not the MPQA 2.0 corpus" in stderr
    assert not any(tmp_path.iterdir())


def test_missing_dependency_error_names_the_extra(run, tmp_path, monkeypatch):
    for name in ("opinor.papers.reproduction", "opinor.papers.chart"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, _, stderr = run("reproduce", tmp_path)
    assert status == 2
    assert "pip install '.[papers]'" in stderr
