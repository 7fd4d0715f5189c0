"""Joint inference: the exact optimum of the integer program, by branch and bound with HiGHS as the fallback."""

from opinor.decoding.branch_and_bound import solve_by_branch_and_bound
from opinor.decoding.candidates import Candidates, SelectedLink
from opinor.decoding.objective import DecoderConfig, build_problem


def decode_links(candidates: Candidates, config: DecoderConfig) -> list[SelectedLink]:
    """Return the highest-scoring feasible set of links, sorted by expression start.

    Ties are broken arbitrarily, but deterministically for the same `candidates`.
    """
    if not candidates.expressions:
        return []
    problem = build_problem(candidates, config)
    links = solve_by_branch_and_bound(problem)
    if links is None:
        from opinor.decoding.ilp_solver import solve_ilp  # HiGHS is slow to import, and most runs never need it

        return solve_ilp(problem)
    return links
