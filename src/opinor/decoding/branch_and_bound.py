"""Exact branch-and-bound search for the integer program. It is fast when few source constraints are active."""

from bisect import bisect_left
from math import inf
from operator import itemgetter

from opinor.decoding.candidates import SelectedLink
from opinor.decoding.objective import LinkProblem
from opinor.spans import overlaps

_TOLERANCE = 1e-9
_BASE_NODE_LIMIT = 300  # costs about as much as one HiGHS call
_get_bound = itemgetter(0)

_SearchNode = tuple[float, int, float, tuple[int, ...], tuple[int | None, ...], int | None]
"""(upper bound, next position, value so far, expression indices, their source indices, pending source).

The pending source is that of the last link. Its gain and constraints are evaluated only if the node is expanded.
"""


def solve_by_branch_and_bound(problem: LinkProblem) -> list[SelectedLink] | None:
    """Search the expressions from left to right. Return None if the node limit is exceeded.

    The bound values each option at its upper bound and ignores the source constraints. If those are inactive, the
    first depth-first descent attains the bound and ends the search.
    """
    options = problem.options
    sorted_expressions = sorted([(problem.expressions[i].span, i) for i in options])
    expression_count = len(sorted_expressions)
    # Per position: the next position that does not overlap it, and the upper bound for the suffix that starts there.
    next_positions, suffix_bounds = [0] * expression_count, [0.0] * (expression_count + 1)
    for position in range(expression_count - 1, -1, -1):
        (_, end), i = sorted_expressions[position]
        next_positions[position] = bisect_left(sorted_expressions, ((end,),), position + 1)
        select_bound = options[i][0][0] + suffix_bounds[next_positions[position]]
        skip_bound = suffix_bounds[position + 1]
        suffix_bounds[position] = select_bound if select_bound > skip_bound else skip_bound

    best_value, remaining_nodes = 0.0, _BASE_NODE_LIMIT + 2 * expression_count
    best_solution: tuple[tuple[int, ...], tuple[int | None, ...]] = (), ()
    stack: list[_SearchNode] = [(suffix_bounds[0], 0, 0.0, (), (), None)]
    while stack:
        bound, position, value, expressions, sources, pending_source = stack.pop()
        if bound <= best_value + _TOLERANCE:
            continue
        remaining_nodes -= 1
        if remaining_nodes < 0:
            return None
        if pending_source is not None:
            value += _compute_source_gain(problem, pending_source, sources[:-1])
        if value > best_value:
            best_value, best_solution = value, (expressions, sources)
        if value + suffix_bounds[position] > best_value + _TOLERANCE:
            i, next_position = sorted_expressions[position][1], next_positions[position]
            skip_node = value + suffix_bounds[position + 1], position + 1, value, expressions, sources, None
            children: list[_SearchNode] = [skip_node]
            for upper_bound, gain, j in options[i]:
                child_bound = value + upper_bound + suffix_bounds[next_position]
                children.append((child_bound, next_position, value + gain, (*expressions, i), (*sources, j), j))
            children.sort(key=_get_bound)
            stack += children
    return list(map(SelectedLink, *best_solution, strict=True))


def _compute_source_gain(problem: LinkProblem, source: int, linked_sources: tuple[int | None, ...]) -> float:
    """Return the gain of one more link to `source`, or -inf if it violates the capacity or overlap constraint."""
    if source in linked_sources:
        capacity = problem.config.capacity
        return -problem.config.shared_source if capacity is None or linked_sources.count(source) < capacity else -inf
    span = problem.sources[source].span
    for other_source in linked_sources:
        if other_source is not None and overlaps(span, problem.sources[other_source].span):
            return -inf
    return problem.source_gains[source]
