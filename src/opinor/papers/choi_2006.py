"""One fold of the 2006 paper's experiment, with the paper's features and with those of the shipped `classic` model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from opinor.classic.config import ScorerConfig
from opinor.classic.scorer import ClassicScorer, build_candidates
from opinor.classic.serialization import load_role_labeller
from opinor.classic.tagging import TaggedSentence, extract_token_features, predict_spans
from opinor.classic.train.config import ClassicTrainingConfig
from opinor.classic.train.crf import CrfDataset
from opinor.classic.train.dataset import ParsedDocument, list_examples
from opinor.classic.train.link_classifier import train_link_classifier
from opinor.classic.train.taggers import extract_training_features, train_taggers
from opinor.classic.train.trainer import build_tuning_examples, tag_examples, train_scorer
from opinor.decoding.bio_spans import merge_n_best
from opinor.decoding.candidates import Bools, Candidates, SpanCandidate
from opinor.decoding.objective import DEV_CONF, NO_CONF, DecoderConfig
from opinor.evaluation.span_metrics import Link, Scores, count_matches, get_links, score_links
from opinor.papers import baselines
from opinor.papers.results import FoldResults
from opinor.spans import Range, overlaps
from opinor.training.decoder_tuning import decode_opinion_links, tune_decoder

PAPER_CONFIG = ClassicTrainingConfig(
    scorer_config=ScorerConfig(extended=False, patterns=False, conditional=True, floor=0),
    kinds=("opinion",),
    tagger_variance=0.25,
    link_variance=0.25,
    initial_decoder_config=NO_CONF,
)
PUBLISHED_DECODER_CONFIGS = {"DEV.CONF": DEV_CONF, "NO.CONF": NO_CONF}
N_BEST_SIZES = range(1, 11)

_LinkPredictions = dict[str, list[list[Link]]]
"""By system, each test sentence's links as token ranges."""


class EntitySpans(NamedTuple):
    """One sentence's predicted entities, as token ranges."""

    expressions: list[Range]
    sources: list[Range]


class PaperScorers(NamedTuple):
    with_srl: ClassicScorer
    without_srl: ClassicScorer


def run_2006_experiment(
    train: Sequence[ParsedDocument], test: Sequence[ParsedDocument], development: Sequence[ParsedDocument]
) -> FoldResults:
    scorers = train_paper_scorers(train)
    tuning_examples = build_tuning_examples(scorers.without_srl, list_examples(development))
    tuned_config = tune_decoder(tuning_examples, PAPER_CONFIG.initial_decoder_config)
    tagged_sentences = tag_examples(scorers.with_srl, list_examples(test))
    results = score_2006_systems(test, tagged_sentences, scorers, PUBLISHED_DECODER_CONFIGS | {"tuned": tuned_config})
    return results | _run_statement_ablation(train, test, tagged_sentences)


def train_paper_scorers(train: Sequence[ParsedDocument]) -> PaperScorers:
    """Train one pair of taggers, and two link classifiers on their 10-best: with and without SRL features."""
    taggers = train_taggers(train, PAPER_CONFIG, load_role_labeller())
    with_srl = train_scorer(taggers, PAPER_CONFIG)
    no_srl_config = replace(PAPER_CONFIG.scorer_config, srl=False)
    classifier = train_link_classifier(taggers.out_of_fold, replace(PAPER_CONFIG, scorer_config=no_srl_config))
    return PaperScorers(with_srl, replace(with_srl, config=no_srl_config, link_classifier=classifier))


def score_2006_systems(
    test: Sequence[ParsedDocument],
    tagged_sentences: Sequence[TaggedSentence],
    scorers: PaperScorers,
    decoder_configs: Mapping[str, DecoderConfig],
) -> FoldResults:
    """Score every system of Tables 2 to 5. `tagged_sentences` has one entry per test sentence."""
    without_srl = list(map(scorers.without_srl.score_candidates, tagged_sentences))
    with_srl = list(map(scorers.with_srl.score_candidates, tagged_sentences))
    with_forced_links = [
        replace(candidates, forced=find_forced_links(tagged))
        for candidates, tagged in zip(with_srl, tagged_sentences, strict=True)
    ]
    links = _run_link_baselines(tagged_sentences)
    links["1-best pairs"] = [classify_pairs(truncate_n_best(candidates, 1)) for candidates in without_srl]
    for name, config in decoder_configs.items():
        links[f"ILP+SRL-fc-10, {name}"] = [decode_opinion_links(candidates, config) for candidates in with_forced_links]
        links |= {f"ILP-{n}, {name}": _decode_n_best(without_srl, n, config) for n in N_BEST_SIZES}
        links |= {f"ILP+SRL-f-{n}, {name}": _decode_n_best(with_srl, n, config) for n in (1, 10)}

    best_entities = [_select_n_best_spans(tagged, 1) for tagged in tagged_sentences]
    entities = {"1-best": best_entities, "merged 10-best": list(map(_merge_n_best_spans, tagged_sentences))}
    for name in decoder_configs:
        entities[f"united, {name}"] = [
            EntitySpans(
                union_spans((expression for expression, _ in ilp_links), best.expressions),
                union_spans((source for _, source in ilp_links if source), best.sources),
            )
            for ilp_links, best in zip(links[f"ILP+SRL-f-10, {name}"], best_entities, strict=True)
        ]
    return _score_predictions(test, links, entities)


def run_classic_experiment(
    train: Sequence[ParsedDocument], test: Sequence[ParsedDocument], development: Sequence[ParsedDocument]
) -> FoldResults:
    """Score the shipped model's training configuration, and the NEAREST baseline on its taggers' output."""
    config = ClassicTrainingConfig()
    scorer = train_scorer(train_taggers(train, config, load_role_labeller()), config)
    tuning_examples = build_tuning_examples(scorer, list_examples(development))
    decoder_config = tune_decoder(tuning_examples, config.initial_decoder_config)
    tagged_sentences = tag_examples(scorer, list_examples(test))
    candidates = list(map(scorer.score_candidates, tagged_sentences))
    links = {f"classic ILP-{n}": _decode_n_best(candidates, n, decoder_config) for n in N_BEST_SIZES}
    links["classic NEAREST-1"] = _run_nearest_baseline(tagged_sentences, 1)
    return _score_predictions(test, links, {})


def truncate_n_best(candidates: Candidates, n: int) -> Candidates:
    """Keep only the candidates from the `n` best tag sequences."""
    rows = [i for i, expression in enumerate(candidates.expressions) if expression.rank <= n]
    columns = [j for j, source in enumerate(candidates.sources) if source.rank <= n]
    expressions, sources = [candidates.expressions[i] for i in rows], [candidates.sources[j] for j in columns]
    return build_candidates(expressions, sources, candidates.link[rows][:, columns])


def find_forced_links(tagged: TaggedSentence) -> Bools:
    """Section 7: mark the pairs whose spans are exactly a verb and its A0."""
    srl_links = set(baselines.link_verbs_to_agents(tagged.arguments))
    mask = [
        (expression.span, source.span) in srl_links for expression in tagged.expressions for source in tagged.sources
    ]
    return np.array(mask, dtype=bool).reshape(len(tagged.expressions), len(tagged.sources))


def classify_pairs(candidates: Candidates) -> list[Link]:
    """Return every pair with a link probability above 0.5, without joint inference."""
    pairs = np.argwhere(candidates.link > 0.5).tolist()
    return [(candidates.expressions[i].span, candidates.sources[j].span) for i, j in pairs]


def union_spans(ilp_spans: Iterable[Range], best_path_spans: Iterable[Range]) -> list[Range]:
    """Return `ilp_spans`, plus the `best_path_spans` that overlap none of them."""
    spans = sorted(set(ilp_spans))
    return spans + [span for span in best_path_spans if not any(overlaps(span, other) for other in spans)]


def relabel_statements_as_opinions(parsed: ParsedDocument) -> ParsedDocument:
    opinions = tuple(
        replace(opinion, kind="opinion") if opinion.kind == "statement" else opinion
        for opinion in parsed.document.opinions
    )
    examples = [
        replace(example, gold_links=[link._replace(kind="opinion") for link in example.gold_links])
        for example in parsed.examples
    ]
    return ParsedDocument(replace(parsed.document, opinions=opinions), examples)


def _decode_n_best(sentence_candidates: Sequence[Candidates], n: int, config: DecoderConfig) -> list[list[Link]]:
    return [decode_opinion_links(truncate_n_best(candidates, n), config) for candidates in sentence_candidates]


def _list_opinion_spans(candidates: Iterable[SpanCandidate]) -> list[Range]:
    return [candidate.span for candidate in candidates if candidate.kind == "opinion"]


def _select_n_best_spans(tagged: TaggedSentence, n: int) -> EntitySpans:
    return EntitySpans(
        _list_opinion_spans(expression for expression in tagged.expressions if expression.rank <= n),
        _list_opinion_spans(source for source in tagged.sources if source.rank <= n),
    )


def _merge_n_best_spans(tagged: TaggedSentence) -> EntitySpans:
    return EntitySpans(
        _list_opinion_spans(merge_n_best(tagged.expressions)), _list_opinion_spans(merge_n_best(tagged.sources))
    )


def _run_nearest_baseline(tagged_sentences: Sequence[TaggedSentence], n: int) -> list[list[Link]]:
    return [baselines.link_nearest_sources(*_select_n_best_spans(tagged, n)) for tagged in tagged_sentences]


def _run_link_baselines(tagged_sentences: Sequence[TaggedSentence]) -> _LinkPredictions:
    links = {f"NEAREST-{n}": _run_nearest_baseline(tagged_sentences, n) for n in N_BEST_SIZES}
    links["SRL"] = [baselines.link_verbs_to_agents(tagged.arguments) for tagged in tagged_sentences]
    links["SRL+CRF-OP"] = [
        baselines.link_opinion_verbs_to_agents(tagged.arguments, _select_n_best_spans(tagged, 1).expressions)
        for tagged in tagged_sentences
    ]
    return links


def _run_statement_ablation(
    train: Sequence[ParsedDocument], test: Sequence[ParsedDocument], tagged_sentences: Sequence[TaggedSentence]
) -> FoldResults:
    """Retrain the taggers and rerun the baselines with statements labelled as opinions, in training and in gold."""
    train, test = list(map(relabel_statements_as_opinions, train)), list(map(relabel_statements_as_opinions, test))
    scorer_config = PAPER_CONFIG.scorer_config
    lexicon, patterns, train_features = extract_training_features(train, PAPER_CONFIG)
    # With the paper's configuration, both taggers have the same features.
    dataset = CrfDataset([rows.expression for rows in train_features])
    test_features = [
        extract_token_features(tagged.sentence, lexicon, patterns, scorer_config).expression
        for tagged in tagged_sentences
    ]

    def train_and_predict(tags: Iterable[Sequence[int]]) -> list[list[SpanCandidate]]:
        tagger = dataset.train_tagger(enumerate(tags), tag_count=3, variance=PAPER_CONFIG.tagger_variance)
        return predict_spans(tagger, test_features, scorer_config)

    expressions = train_and_predict(map(PAPER_CONFIG.encode_expression_tags, list_examples(train)))
    sources = train_and_predict(map(PAPER_CONFIG.encode_source_tags, list_examples(train)))
    retagged = [
        tagged._replace(expressions=expressions[i], sources=sources[i]) for i, tagged in enumerate(tagged_sentences)
    ]
    best_entities = [_select_n_best_spans(tagged, 1) for tagged in retagged]
    results = _score_predictions(test, _run_link_baselines(retagged), {"1-best": best_entities})
    return {f"{system}, with statements": results[system] for system in ("1-best", "NEAREST-1", "SRL", "SRL+CRF-OP")}


def _score_predictions(
    test: Sequence[ParsedDocument], links: _LinkPredictions, entities: Mapping[str, Sequence[EntitySpans]]
) -> FoldResults:
    """Score each document in its character offsets, as `opinor evaluate` does."""
    results: FoldResults = {system: [] for system in (*links, *entities)}
    sentence_count = 0
    for document, examples in test:
        gold_links = get_links(document.opinions)
        indexed_examples = list(enumerate(examples, sentence_count))
        sentence_count += len(examples)
        for system, sentence_links in links.items():
            predicted_links = [
                (example.to_document_range(expression), source and example.to_document_range(source))
                for index, example in indexed_examples
                for expression, source in sentence_links[index]
            ]
            results[system].append(score_links(predicted_links, gold_links))
        for system, sentence_entities in entities.items():
            scores: Scores = {}
            for field_index, unit in enumerate(("expression", "source")):
                predicted_spans = {
                    (example.to_document_range(span),)
                    for index, example in indexed_examples
                    for span in sentence_entities[index][field_index]
                }
                gold_spans = {(span,) for link in gold_links if (span := link[field_index])}
                scores[f"{unit}/overlap"] = count_matches(predicted_spans, gold_spans)["overlap"]
            results[system].append(scores)
    return results
