"""Time the decoder against plain HiGHS, and `classic` against its parser: `python benchmarks/decoder.py ARTICLES`."""

import argparse
import time
from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path

import opinor
from opinor.classic.syntax.spacy_parser import load_pipeline
from opinor.decoding.branch_and_bound import solve_by_branch_and_bound
from opinor.decoding.candidates import Candidates, SelectedLink
from opinor.decoding.decoder import decode_links
from opinor.decoding.ilp_solver import solve_ilp
from opinor.decoding.objective import NO_CONF, DecoderConfig, build_problem
from opinor.evaluation.markdown import render_markdown_table
from opinor.models.manifest import locate_model, read_model
from opinor.text.sentences import split_windows


def measure_cpu_time[T](function: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return function(), time.process_time() - start


def read_articles(directory: Path, min_word_count: int) -> list[str]:
    texts, word_count = [], 0
    for path in sorted(directory.rglob("*.txt")):
        texts.append(path.read_text(encoding="utf-8"))
        word_count += len(texts[-1].split())
        if word_count >= min_word_count:
            break
    return texts


def compute_objective(candidates: Candidates, config: DecoderConfig, links: Sequence[SelectedLink]) -> float:
    problem = build_problem(candidates, config, prune=False)
    linked_sources = [source for _, source in links if source is not None]
    gains = [gain for i, source in links for _, gain, j in problem.options[i] if j == source]
    gains += [problem.source_gains[source] + config.shared_source for source in set(linked_sources)]
    return sum(gains) - config.shared_source * len(linked_sources)


def compare_solvers(name: str, sentences: Sequence[Candidates], config: DecoderConfig) -> list[str]:
    def solve_with_highs(candidates: Candidates) -> list[SelectedLink]:
        return solve_ilp(build_problem(candidates, config, prune=False), relaxation_first=False)

    highs_solutions, highs_seconds = measure_cpu_time(lambda: list(map(solve_with_highs, sentences)))
    solutions, decoder_seconds = measure_cpu_time(lambda: [decode_links(sentence, config) for sentence in sentences])
    mismatch_count = sum(
        abs(compute_objective(sentence, config, links) - compute_objective(sentence, config, highs_links)) > 1e-6
        for sentence, links, highs_links in zip(sentences, solutions, highs_solutions, strict=True)
    )
    if mismatch_count:
        raise SystemExit(f"The optima differ in {mismatch_count} sentences under {name}.")
    fallback_count = sum(solve_by_branch_and_bound(build_problem(sentence, config)) is None for sentence in sentences)
    return [
        f"Decoder, {name}",
        f"{decoder_seconds / len(sentences) * 1e6:,.0f} µs a sentence; HiGHS in {fallback_count} of them",
        f"HiGHS on each whole sentence: {highs_seconds / len(sentences) * 1e6:,.0f} µs; equal optima",
        f"{decoder_seconds / highs_seconds:.3f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, metavar="ARTICLES", help="a directory of UTF-8 .txt files")
    parser.add_argument("--words", type=int, default=30_000, help="read articles until they total this many words")
    args = parser.parse_args()
    texts = read_articles(args.directory, args.words)
    sentences = [window.text for text in texts for window in split_windows(text)]
    if not sentences:
        raise SystemExit(f"{args.directory} contains no non-empty .txt file.")
    word_count = sum(len(text.split()) for text in texts)

    extractor = opinor.load("classic")
    # This first pass also loads the parser and the lookup tables, so that no timing includes them.
    batches = batched(sentences, 256, strict=False)
    sentence_candidates = [candidates for batch in batches for candidates in extractor.scorer.propose_candidates(batch)]
    rows = [
        compare_solvers("classic's settings", sentence_candidates, read_model(locate_model("classic")).decoder_config),
        compare_solvers("the paper's NO.CONF", sentence_candidates, NO_CONF),
    ]
    _, parse_seconds = measure_cpu_time(lambda: sum(1 for _ in load_pipeline().pipe(sentences, batch_size=128)))
    _, extract_seconds = measure_cpu_time(lambda: list(extractor.pipe(texts)))
    rows.append(
        [
            "All of classic",
            f"{word_count / extract_seconds:,.0f} words a second",
            f"spaCy's parse alone: {word_count / parse_seconds:,.0f}",
            f"{extract_seconds / parse_seconds:.2f}",
        ]
    )

    print(f"{len(texts)} articles from {args.directory.name}: {len(sentences):,} sentences, {word_count:,} words.")
    print("Times are CPU times.\n")
    print(render_markdown_table(["Component", "Measured", "Baseline", "Time ratio"], rows))


if __name__ == "__main__":
    main()
