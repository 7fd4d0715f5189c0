"""Measure how run time scales with a tenfold input, on real text and on worst-case text."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched, islice, product
from statistics import mean

import opinor
from benchmarks.speed.inputs import ArticleCorpus
from benchmarks.speed.timing import format_duration, measure_seconds, print_table

_SYLLABLES = [consonant + vowel for consonant in "bdfglmnprst" for vowel in "aeiou"]


def _generate_distinct_sources(count: int) -> str:
    names = ("".join(parts).title() for parts in product(_SYLLABLES, repeat=4))
    return " ".join(f"Ines {name} praised it. She feared worse." for name in islice(names, count // 2))


def _generate_equal_articles(corpus: ArticleCorpus, count: int) -> list[str]:
    """Return articles of equal length, so that the word count is proportional to `count`."""
    return [" ".join(words) for words in batched(corpus.build_book(700 * count).split(" "), 700, strict=True)]


WORKLOADS: dict[str, tuple[int, Callable[[ArticleCorpus, int], list[str]]]] = {
    "Articles of 700 words": (1_000, _generate_equal_articles),
    "Words in one document": (500_000, lambda corpus, words: [corpus.build_book(words)]),
    "Sources in one document": (100_000, lambda _, count: [_generate_distinct_sources(count)]),
    "Opinions in one sentence": (100_000, lambda _, count: ["Ines Varga " + "fears, " * count + "the toll."]),
    "Letters with no space": (1_000_000, lambda _, count: ["a" * count]),
    "Characters of `a.B,` with no space": (1_000_000, lambda _, count: ["a.B," * (count // 4)]),
}


def run_benchmark(corpus: ArticleCorpus, models: Sequence[str]) -> None:
    rows = []
    for model, (name, (size, generate_texts)) in product(models, WORKLOADS.items()):
        extractor, small_size = opinor.load(model), max(corpus.scale_count(size, model) // 10, 1)
        extractor("She praised it.")

        def extract_all(texts: list[str], extractor: opinor.Extractor = extractor) -> None:
            for document in extractor.pipe(texts):
                if document.error:
                    raise SystemExit(document.error)

        run_small = partial(extract_all, generate_texts(corpus, small_size))
        run_large = partial(extract_all, generate_texts(corpus, 10 * small_size))
        # The small input runs before and after the large one, to cancel drift in CPU speed.
        small_before, large_seconds, small_after = map(measure_seconds, (run_small, run_large, run_small))
        times = mean((small_before, small_after)), large_seconds
        rows.append(
            [f"`{model}`", name, f"{10 * small_size:,}", *map(format_duration, times), f"{times[1] / times[0]:.1f}"]
        )
    print_table(
        "A tenth of each input, and all of it.", ["Model", "Input", "Size", "A tenth", "All", "Times as long"], rows
    )
