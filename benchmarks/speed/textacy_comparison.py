"""Compare a model, with every output enabled, to textacy on spaCy, in interleaved runs."""

from pathlib import Path

import opinor
from benchmarks.speed.inputs import ArticleCorpus, count_words, write_input
from benchmarks.speed.timing import measure_best_seconds, print_table, run_opinor, run_python

_ARTICLE_COUNT, _SENTENCE_COUNT, _ROUND_COUNT = 80, 600, 5
# spaCy imports PyTorch wherever it is installed, which would add seconds to textacy's start-up time.
_TEXTACY_SCRIPT = """
import runpy, sys
sys.modules["torch"] = None
import spacy
del sys.modules["torch"]
runpy.run_module("benchmarks.rules", run_name="__main__")
"""


def run_benchmark(corpus: ArticleCorpus, model: str, temp_directory: Path) -> None:
    from benchmarks import rules

    texts, sentences = (
        corpus.take_articles(corpus.scale_count(_ARTICLE_COUNT)),
        corpus.take_sentences(corpus.scale_count(_SENTENCE_COUNT)),
    )
    articles_directory, sentence_directory = (
        write_input(texts, "txt", temp_directory),
        write_input(["The harbour board criticized the new toll."], "txt", temp_directory),
    )
    extract_arguments = "extract", "--statements", "--model", model, "--workers", 1
    extractors = [opinor.load(model, statements=True) for _ in range(3 * _ROUND_COUNT)]  # each starts with empty caches
    comparisons = {
        "`pipe`": (
            lambda: list(extractors.pop().pipe(texts)),
            lambda: list(map(rules.extract_quotations, rules.parse_texts(texts))),
        ),
        "One call an article": (
            lambda: list(map(extractors.pop(), texts)),
            lambda: [rules.extract_quotations(rules.NLP(text)) for text in texts],
        ),
        "One call a sentence": (
            lambda: list(map(extractors.pop(), sentences)),
            lambda: [rules.extract_quotations(rules.NLP(text)) for text in sentences],
        ),
        "A command, with start-up": (
            lambda: run_opinor(*extract_arguments, articles_directory),
            lambda: run_python("-c", _TEXTACY_SCRIPT, articles_directory),
        ),
    }
    rows = []
    for name, functions in comparisons.items():
        word_count = count_words(sentences if "sentence" in name else texts)
        opinor_seconds, textacy_seconds = measure_best_seconds(*functions, rounds=_ROUND_COUNT)
        rows.append(
            [
                name,
                f"{word_count / opinor_seconds:,.0f}",
                f"{word_count / textacy_seconds:,.0f}",
                f"{textacy_seconds / opinor_seconds:.2f}",
            ]
        )
    opinor_seconds, textacy_seconds = measure_best_seconds(
        lambda: run_opinor(*extract_arguments, sentence_directory),
        lambda: run_python("-c", _TEXTACY_SCRIPT, sentence_directory),
        rounds=_ROUND_COUNT,
    )
    rows.append(
        [
            "One sentence from a cold start",
            f"{opinor_seconds:.2f} s",
            f"{textacy_seconds:.2f} s",
            f"{textacy_seconds / opinor_seconds:.2f}",
        ]
    )
    caption = (
        f"Words a second on {len(texts):,} articles, {count_words(texts):,} words; the best of {_ROUND_COUNT} rounds."
    )
    print_table(caption, ["", f"`{model}`", "textacy", "Times as fast"], rows)
