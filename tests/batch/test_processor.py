from helpers.batch import FACTUAL_TEXT, NEGATIVE_TEXT, POSITIVE_TEXT, cache_models  # noqa: F401

from opinor.batch.processor import BatchProcessor, ExtractionOptions, keep_document
from opinor.document import Document
from opinor.formats.tabular import opinion_table


def test_table_rows_reuse_the_extractors_segmentation(monkeypatch):
    long_sentence = ", and ".join([NEGATIVE_TEXT.lower().rstrip(".")] * 60) + "."
    text = f"“Toll” row\r\n\r\n{POSITIVE_TEXT} {FACTUAL_TEXT}\n\n{long_sentence}"
    (result,) = BatchProcessor(ExtractionOptions()).process_batch([Document("1", text)], keep_document)
    expected_rows = opinion_table.build_opinion_rows(Document.from_dict(result.value.to_dict()))
    assert len({row[0] for row in expected_rows}) > 2  # the long sentence has several windows
    monkeypatch.delattr(opinion_table, "split_windows")
    assert opinion_table.build_opinion_rows(result.value) == expected_rows
