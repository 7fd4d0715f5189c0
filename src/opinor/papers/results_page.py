"""The Markdown that `opinor reproduce` prints: a legend, the result tables and the significance tests."""

from opinor.corpora.mpqa_splits import FOLD_COUNT
from opinor.papers.published import SOURCED_GOLD_FRACTION
from opinor.papers.results import CrossValidationResults
from opinor.papers.significance_tests import render_claims_table
from opinor.papers.tables import render_published_tables, render_variant_tables

CHART_FILENAME = "f1-by-n.svg"

_LEGEND = """\
Results cover {fold_count} of {total_fold_count} folds: {document_count} documents with {opinion_count:,} opinions. \
Tuning uses {development_count} other documents.

| Column | Meaning |
|---|---|
| R / P / F1 | Recall, precision and F1 in percent, from counts summed over all documents. |
| 95% interval | Of that F1, from a seeded bootstrap over documents. |
| link, link_all | `link` excludes the {sourceless_fraction:.0%} of gold opinions with no source in their sentence. \
`link_all` counts them as missed. |
| Tight, Fan-out | Checks that long spans do not inflate overlap: F1 with one-to-one matching, and the 2006 paper's \
footnote 17. |
| Adjusted | F1 with `link`'s recall multiplied by {recall_factor:.3f}, to match the 2006 paper's fraction of \
sourceless gold opinions. |
| Gap | Our F1 minus the paper's. For links, ours is Adjusted. |"""

_CLAIMS_INTRODUCTION = """\
Gain is the mean difference in F1 by overlap, and p is from a two-sided paired t-test over folds.
A gain counts if p is under 0.05."""


def render_results_page(results: CrossValidationResults, development_count: int) -> str:
    sourced_count = results.sum_counts("SRL", "link/overlap").gold
    opinion_count = results.sum_counts("SRL", "link_all/overlap").gold
    legend = _LEGEND.format(
        fold_count=len(results.folds),
        total_fold_count=FOLD_COUNT,
        document_count=sum(len(fold["SRL"]) for fold in results.folds),
        opinion_count=opinion_count,
        development_count=development_count,
        sourceless_fraction=1 - sourced_count / max(opinion_count, 1),
        recall_factor=SOURCED_GOLD_FRACTION,
    )
    sections = {
        "How to read the tables": legend,
        **render_published_tables(results),
        "Link F1 against n": f"![Link F1 against the number of best sequences]({CHART_FILENAME})",
        **render_variant_tables(results),
        "The papers' claims": f"{_CLAIMS_INTRODUCTION}\n\n{render_claims_table(results)}",
    }
    return "\n\n".join(f"## {title}\n\n{body}" for title, body in sections.items())
