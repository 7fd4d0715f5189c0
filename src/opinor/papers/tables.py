"""Render reproduced and published results side by side, as Markdown tables."""

from collections.abc import Mapping

from opinor.evaluation.counts import MatchCounts, compute_f1_percent
from opinor.evaluation.markdown import render_markdown_table
from opinor.papers.published import (
    ENTITIES_2006,
    LINKS_2006,
    LINKS_BEFORE_ILP,
    SOURCED_GOLD_FRACTION,
    SOURCES_2005,
    Metrics,
)
from opinor.papers.results import CrossValidationResults

_Comparisons = Mapping[str, Mapping[str, Metrics]]
"""For each reproduced system, the published metrics to compare it with, by match type or unit."""

_REPRODUCED_COLUMNS = ["R / P / F1", "95% interval"]
_LINK_COLUMNS = ["link R / P / F1", "95% interval", "Tight", "Fan-out", "link_all R / F1", "Adjusted"]
_PUBLISHED_COLUMNS = ["Paper R / P / F1", "Gap"]


def compute_adjusted_f1(link_counts: MatchCounts) -> float:
    """Return F1 as if the gold had the 2006 paper's fraction of sourceless opinions, which it counts as missed."""
    return compute_f1_percent(link_counts.precision / 100, link_counts.recall / 100 * SOURCED_GOLD_FRACTION)


def render_published_tables(results: CrossValidationResults) -> dict[str, str]:
    """Return the papers' five tables, by title."""
    link_rows = list(LINKS_2006.items())
    entity_table = _render_entity_table(results, ENTITIES_2006)
    classifier_table = _render_link_table(results, {"1-best pairs": LINKS_BEFORE_ILP})
    return {
        "2005, Table 1: sources": _render_source_table(results, SOURCES_2005),
        "2006, Table 2: links": _render_link_table(results, dict(link_rows[:7])),
        "2006, Table 3: links with semantic roles": _render_link_table(results, dict(link_rows[7:10])),
        "2006, Table 4: entities before and after the ILP, by overlap": (
            f"{entity_table}\n\nThe link classifier alone:\n\n{classifier_table}"
        ),
        "2006, Table 5: without DEV.CONF's adjustments": _render_link_table(results, dict(link_rows[10:])),
    }


def render_variant_tables(results: CrossValidationResults) -> dict[str, str]:
    """Return the tables of Opinor's variants by title, each compared with the closest published system."""
    classic_links = {
        "classic NEAREST-1": LINKS_2006["NEAREST-1"],
        "classic ILP-1": LINKS_2006["ILP+SRL-f-1, DEV.CONF"],
        "classic ILP-10": LINKS_2006["ILP+SRL-f-10, DEV.CONF"],
    }
    statement_links = {f"{name}, with statements": LINKS_2006[name] for name in ("NEAREST-1", "SRL", "SRL+CRF-OP")}
    sections = {
        "The shipped `classic` model's configuration": [
            _render_link_table(results, classic_links),
            _render_entity_table(results, {"classic ILP-10": ENTITIES_2006["ILP+SRL-f-10, DEV.CONF"]}),
            _render_source_table(results, {"classic": SOURCES_2005["CRF-FI + patterns"]}),
        ],
        "The 2006 features, with coefficients tuned on the development documents": [
            _render_link_table(results, _select_tuned_systems(LINKS_2006)),
            _render_entity_table(results, _select_tuned_systems(ENTITIES_2006)),
        ],
        "The 2006 features, with statements counted as opinions in training and in gold": [
            _render_link_table(results, statement_links),
            _render_entity_table(results, {"1-best, with statements": ENTITIES_2006["1-best"]}),
        ],
    }
    return {title: "\n\n".join(tables) for title, tables in sections.items()}


def _render_source_table(results: CrossValidationResults, comparisons: _Comparisons) -> str:
    rows = [
        [system, match, *_format_comparison(results, f"2005 {system}", f"source/{match}", published)]
        for system, published_by_match in comparisons.items()
        for match, published in published_by_match.items()
    ]
    return render_markdown_table(["System", "Match", *_REPRODUCED_COLUMNS, *_PUBLISHED_COLUMNS], rows)


def _render_entity_table(results: CrossValidationResults, comparisons: _Comparisons) -> str:
    rows = [
        [system, unit, *_format_comparison(results, system, f"{unit}/overlap", published)]
        for system, published_by_unit in comparisons.items()
        for unit, published in published_by_unit.items()
    ]
    return render_markdown_table(["System", "Unit", *_REPRODUCED_COLUMNS, *_PUBLISHED_COLUMNS], rows)


def _render_link_table(results: CrossValidationResults, comparisons: _Comparisons) -> str:
    rows = []
    for system, published_by_match in comparisons.items():
        for match, published in published_by_match.items():
            counts = results.sum_counts(system, f"link/{match}")
            all_link_counts = results.sum_counts(system, f"link_all/{match}")
            overlap_checks = [f"{results.sum_counts(system, 'link/tight').f1:.1f}", f"{counts.fan_out:.2f}"]
            adjusted_f1 = compute_adjusted_f1(counts)
            rows.append(
                [
                    system,
                    match,
                    *_format_reproduced(results, system, f"link/{match}"),
                    *(overlap_checks if match == "overlap" else ["", ""]),
                    f"{all_link_counts.recall:.1f} / {all_link_counts.f1:.1f}",
                    f"{adjusted_f1:.1f}",
                    *_format_published(published, adjusted_f1),
                ]
            )
    return render_markdown_table(["System", "Match", *_LINK_COLUMNS, *_PUBLISHED_COLUMNS], rows)


def _select_tuned_systems(comparisons: _Comparisons) -> _Comparisons:
    """Compare each tuned system with the published DEV.CONF system of the same name."""
    return {name.replace("DEV.CONF", "tuned"): metrics for name, metrics in comparisons.items() if "DEV.CONF" in name}


def _format_comparison(results: CrossValidationResults, system: str, metric: str, published: Metrics) -> list[str]:
    f1 = results.sum_counts(system, metric).f1
    return _format_reproduced(results, system, metric) + _format_published(published, f1)


def _format_reproduced(results: CrossValidationResults, system: str, metric: str) -> list[str]:
    counts = results.sum_counts(system, metric)
    low, high = results.compute_f1_interval(system, metric)
    return [_format_metrics(Metrics(counts.recall, counts.precision, counts.f1)), f"{low:.1f} to {high:.1f}"]


def _format_published(published: Metrics, reproduced_f1: float) -> list[str]:
    return [_format_metrics(published), f"{round(reproduced_f1, 1) - published.f1:+z.1f}"]


def _format_metrics(metrics: Metrics) -> str:
    return " / ".join(f"{value:.1f}" for value in metrics)
