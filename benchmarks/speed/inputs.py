"""Benchmark inputs of each size, and writers for each input format."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from itertools import cycle, islice
from pathlib import Path
from tempfile import mkdtemp

import docx
import pandas

from opinor.text.sentences import sentence_ranges

MODEL_SCALES = {"default": 1.0, "accurate": 0.2, "mpqa": 0.02, "classic": 0.08}
"""The input size factor for each model, chosen so that all take about the same time."""

type InputsBySize = dict[str, list[list[str]]]
"""Per size, the inputs to time. The small sizes have three each, and their median is reported."""

EXCEL_MAX_CELL_CHARS = 32_767
_ARTICLE_COUNT, _BOOK_WORDS, _EXCERPT_WORDS, _SENTENCE_WORDS = 2_000, 200_000, 100, 25


def count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


@dataclass(frozen=True)
class ArticleCorpus:
    """Article texts, which are cycled if a benchmark needs more."""

    texts: list[str]
    scale: float

    @classmethod
    def from_directory(cls, directory: Path, scale: float) -> ArticleCorpus:
        texts = [path.read_text("utf-8") for path in sorted(directory.rglob("*.txt"))]
        if texts := [text for text in texts if text.strip() and len(text) < EXCEL_MAX_CELL_CHARS]:
            return cls(texts, scale)
        raise SystemExit(f"{directory} contains no usable .txt file.")

    def scale_count(self, count: int, model: str = "default") -> int:
        return max(round(count * self.scale * MODEL_SCALES.get(model, 1.0)), 1)

    def take_articles(self, count: int) -> list[str]:
        return list(islice(cycle(self.texts), count))

    def take_sentences(self, count: int) -> list[str]:
        return list(
            islice((text[start:end] for text in cycle(self.texts) for start, end in sentence_ranges(text)), count)
        )

    def build_book(self, word_count: int) -> str:
        return " ".join(islice((word for text in cycle(self.texts) for word in f"{text}\n\n".split(" ")), word_count))

    def take_excerpts(self, count: int) -> list[str]:
        def generate_excerpts() -> Iterator[str]:
            for words in (text.split(" ") for text in cycle(self.texts)):
                yield from (
                    " ".join(words[start : start + _EXCERPT_WORDS]) for start in range(0, len(words), _EXCERPT_WORDS)
                )

        return list(islice(generate_excerpts(), count))

    def build_inputs_by_size(self, model: str) -> InputsBySize:
        book, collection = (
            self.build_book(self.scale_count(_BOOK_WORDS, model)),
            self.take_articles(self.scale_count(_ARTICLE_COUNT, model)),
        )
        sentences = sorted(
            self.take_sentences(500), key=lambda sentence: abs(count_words([sentence]) - _SENTENCE_WORDS)
        )
        articles = sorted(self.texts, key=len)[len(self.texts) // 2 :]
        return {
            "A sentence": [[sentence] for sentence in sentences[:3]],
            "An article": [[article] for article in articles[:3]],
            f"A book of {count_words([book]):,} words": [[book]],
            f"{len(collection):,} articles, {count_words(collection):,} words": [collection],
        }


def build_dataframe(texts: list[str]) -> pandas.DataFrame:
    ids = [f"{index:07}" for index in range(len(texts))]
    return pandas.DataFrame({"id": ids, "date": "2026-03-02", "outlet": "Gazette", "text": texts})


def write_input(texts: list[str], suffix: str, temp_directory: Path) -> Path:
    """Write a table, or a directory with one file per text, in a new subdirectory of `temp_directory`."""
    path = Path(mkdtemp(dir=temp_directory), f"in.{suffix}")
    match suffix:
        case "jsonl":
            build_dataframe(texts).to_json(path, orient="records", lines=True, force_ascii=False)
        case "csv":
            build_dataframe(texts).to_csv(path, index=False)
        case "xlsx":
            build_dataframe(texts).to_excel(path, index=False)
        case "parquet":
            build_dataframe(texts).to_parquet(path)
        case _:
            path.mkdir()
            for index, text in enumerate(texts):
                _write_document(text, path / f"{index:07}.{suffix}")
    return path


def _write_document(text: str, path: Path) -> None:
    paragraphs = [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]
    if path.suffix == ".docx":
        document = docx.Document()
        for paragraph in paragraphs:
            document.add_paragraph(paragraph)
        document.save(path)
    elif path.suffix == ".html":
        body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
        path.write_text(f"<html><body><nav><a href='/'>Home</a></nav><article>{body}</article></body></html>", "utf-8")
    else:
        path.write_text(text, "utf-8")
