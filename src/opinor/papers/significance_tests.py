"""Test the papers' claims with the significance test that they use: a paired t-test over folds."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from scipy.stats import ttest_rel

from opinor.evaluation.markdown import render_markdown_table
from opinor.papers.results import CrossValidationResults

_SIGNIFICANCE_LEVEL = 0.05
_BASELINES = ("NEAREST-1", "NEAREST-2", "NEAREST-10", "SRL", "SRL+CRF-OP")


class Claim(NamedTuple):
    text: str
    system: str
    baseline: str
    unit: str = "link"
    expects_gain: bool = True  # if False, the claim is that there is no significant gain


def _build_ilp_claims(config_name: str) -> list[Claim]:
    without_srl, with_srl, forced = (f"{system}-10, {config_name}" for system in ("ILP", "ILP+SRL-f", "ILP+SRL-fc"))
    return [
        Claim("ILP-10 beats ILP-1", without_srl, f"ILP-1, {config_name}"),
        *(Claim("ILP-10 beats every baseline", without_srl, baseline) for baseline in _BASELINES),
        Claim("Joint inference improves sources", with_srl, "1-best", "source"),
        Claim("SRL features help", with_srl, without_srl),
        Claim("Forced SRL links help no further", forced, with_srl, expects_gain=False),
    ]


CLAIMS = [
    Claim("Patterns help the CRF", "2005 CRF + patterns", "2005 CRF", "source"),
    Claim("Patterns help the CRF", "2005 CRF-FI + patterns", "2005 CRF-FI", "source"),
    Claim("Induction helps", "2005 CRF-FI", "2005 CRF", "source"),
    Claim("Induction helps", "2005 CRF-FI + patterns", "2005 CRF + patterns", "source"),
    *_build_ilp_claims("DEV.CONF"),
    *_build_ilp_claims("tuned"),
    Claim("ILP-10 beats ILP-1", "classic ILP-10", "classic ILP-1"),
    Claim("ILP-10 beats the nearest source", "classic ILP-10", "classic NEAREST-1"),
]


def run_paired_t_test(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Return the two-sided p-value, or None for a single pair."""
    differences = {
        round(first_value - second_value, 9) for first_value, second_value in zip(first, second, strict=True)
    }
    if len(first) < 2:
        return None
    if len(differences) == 1:  # t is undefined at zero variance
        return 1.0 if differences == {0} else 0.0
    return float(ttest_rel(first, second).pvalue)


def evaluate_claim(claim: Claim, results: CrossValidationResults) -> list[str]:
    """Return three table cells: the mean gain in overlap F1, its p-value, and whether `claim` holds."""
    metric = f"{claim.unit}/overlap"
    system_f1 = [counts.f1 for counts in results.sum_counts_by_fold(claim.system, metric)]
    baseline_f1 = [counts.f1 for counts in results.sum_counts_by_fold(claim.baseline, metric)]
    gain, p_value = fmean(system_f1) - fmean(baseline_f1), run_paired_t_test(system_f1, baseline_f1)
    if p_value is None:
        return [f"{gain:+z.1f}", "", "needs two folds"]
    holds = (gain > 0 and p_value < _SIGNIFICANCE_LEVEL) == claim.expects_gain
    return [f"{gain:+z.1f}", "< 0.001" if p_value < 0.001 else f"{p_value:.3f}", "yes" if holds else "no"]


def render_claims_table(results: CrossValidationResults) -> str:
    rows = [[claim.text, claim.system, claim.baseline, claim.unit, *evaluate_claim(claim, results)] for claim in CLAIMS]
    return render_markdown_table(["Claim", "System", "Against", "Unit", "Gain", "p", "Holds"], rows)
