"""Plot link F1 against the size of the taggers' n-best lists."""

import io

from matplotlib import rc_context
from matplotlib.figure import Figure

from opinor.papers.choi_2006 import N_BEST_SIZES
from opinor.papers.published import LINKS_2006
from opinor.papers.results import CrossValidationResults
from opinor.papers.tables import compute_adjusted_f1

_COLOUR_BY_SYSTEM = {
    "classic ILP-{}": "#009E73",
    "ILP-{}, tuned": "#56B4E9",
    "ILP-{}, DEV.CONF": "#0072B2",
    "NEAREST-{}": "#D55E00",
}


def render_chart(results: CrossValidationResults) -> bytes:
    """Return a deterministic SVG image."""
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    y_label = "Link F1 by overlap, counted as in the paper"
    axes = figure.add_subplot(xlabel="n", ylabel=y_label, xticks=list(N_BEST_SIZES))
    for system, colour in _COLOUR_BY_SYSTEM.items():
        label = system.format("n")
        reproduced = [compute_adjusted_f1(results.sum_counts(system.format(n), "link/overlap")) for n in N_BEST_SIZES]
        axes.plot(N_BEST_SIZES, reproduced, color=colour, marker=".", label=label)
        if published_sizes := [n for n in N_BEST_SIZES if system.format(n) in LINKS_2006]:
            published = [LINKS_2006[system.format(n)]["overlap"].f1 for n in published_sizes]
            axes.plot(published_sizes, published, "D", color=colour, fillstyle="none", label=f"{label}, published")
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    buffer = io.BytesIO()
    with rc_context({"svg.hashsalt": "opinor", "svg.fonttype": "none"}):
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return buffer.getvalue()
