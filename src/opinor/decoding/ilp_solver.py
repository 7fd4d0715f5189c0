"""The integer linear program of the 2006 paper's section 5, solved with HiGHS."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from threading import Lock, Thread
from typing import NamedTuple

import highspy
import numpy as np

from opinor.decoding.candidates import Floats, SelectedLink, SpanCandidate
from opinor.decoding.objective import LinkProblem
from opinor.errors import OpinorError

_TIMEOUT_SECONDS = 60.0
_INTEGRALITY_TOLERANCE = 1e-7
_SOLVER_LOCK = Lock()


class _Constraint(NamedTuple):
    coefficients: Mapping[int, float]  # by column
    lower_bound: float
    upper_bound: float


def solve_ilp(problem: LinkProblem, *, relaxation_first: bool = True) -> list[SelectedLink]:
    """Return an optimum, sorted by expression start. The LP relaxation is used only if it is integral."""
    if not problem.options:
        return []
    link_gains = {SelectedLink(i, j): gain for i, options in problem.options.items() for _, gain, j in options}
    program = _build_program(problem, link_gains)
    if relaxation_first:
        values = _run_solver(program)
    if not relaxation_first or np.abs(values - values.round()).max() > _INTEGRALITY_TOLERANCE:
        program.integrality_ = [highspy.HighsVarType.kInteger] * program.num_col_
        values = _run_solver(program)
    links = [link for link, value in zip(link_gains, values.tolist(), strict=False) if value > 0.5]
    return sorted(links, key=lambda link: problem.expressions[link.expression].span)


def _build_program(problem: LinkProblem, link_gains: Mapping[SelectedLink, float]) -> highspy.HighsLp:
    """The columns are one L_ij or N_i per option, then S_j and A_j per source. O_i is the sum of its options."""
    gains, upper_bounds = list(link_gains.values()), [1.0] * len(link_gains)
    columns_by_expression, link_columns_by_source = defaultdict(list), defaultdict(list)
    for column, (expression, source) in enumerate(link_gains):
        columns_by_expression[expression].append(column)
        if source is not None:
            link_columns_by_source[source].append(column)

    constraints: list[_Constraint] = []
    columns_by_source = {}
    for source, link_columns in link_columns_by_source.items():
        source_column, extra_links_column = len(gains), len(gains) + 1  # S_j and A_j
        max_extra_links = min(problem.config.capacity or len(link_columns), len(link_columns)) - 1
        gains += [problem.source_gains[source], -problem.config.shared_source]
        upper_bounds += [1, max_extra_links]
        columns_by_source[source] = [source_column]
        # S_j + A_j = sum_i L_ij
        link_balance = dict.fromkeys(link_columns, -1.0) | {source_column: 1, extra_links_column: 1}
        constraints.append(_Constraint(link_balance, 0, 0))
        # A_j <= (capacity - 1) S_j
        constraints.append(_Constraint({extra_links_column: 1, source_column: -max_extra_links}, -np.inf, 0))
        if max_extra_links:  # L_ij <= S_j is redundant for integers, but makes most relaxations integral
            constraints += [_Constraint({column: 1, source_column: -1}, -np.inf, 0) for column in link_columns]
    for candidates, columns in ((problem.expressions, columns_by_expression), (problem.sources, columns_by_source)):
        for clique in _find_overlap_cliques(candidates, columns):
            constraints.append(_Constraint(dict.fromkeys(clique, 1.0), -np.inf, 1))

    program = highspy.HighsLp()
    program.sense_ = highspy.ObjSense.kMaximize
    program.num_col_, program.num_row_ = len(gains), len(constraints)
    program.col_cost_ = np.array(gains)
    program.col_lower_, program.col_upper_ = [0.0] * len(gains), upper_bounds
    program.row_lower_ = [row.lower_bound for row in constraints]
    program.row_upper_ = [row.upper_bound for row in constraints]
    program.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    program.a_matrix_.start_ = np.cumsum([0] + [len(row.coefficients) for row in constraints]).tolist()
    program.a_matrix_.index_ = [column for row in constraints for column in row.coefficients]
    program.a_matrix_.value_ = [value for row in constraints for value in row.coefficients.values()]
    return program


def _find_overlap_cliques(
    candidates: Sequence[SpanCandidate], columns_by_candidate: Mapping[int, list[int]]
) -> Iterator[list[int]]:
    """Yield, for each span start, the columns of all spans that cover it. Every overlapping pair shares one."""
    span_columns = [(candidates[index].span, columns) for index, columns in columns_by_candidate.items()]
    for position in sorted({start for (start, _), _ in span_columns}):
        yield [column for (start, end), columns in span_columns if start <= position < end for column in columns]


@cache
def _get_solver() -> highspy.Highs:
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    options: dict[str, bool | int | float | str] = {
        "output_flag": False,
        "threads": 1,
        "mip_rel_gap": 0.0,
        "mip_abs_gap": 0.0,
        "mip_heuristic_run_feasibility_jump": False,  # halves the time of small solves
    }
    for name, value in options.items():
        solver.setOptionValue(name, value)
    return solver


def _run_solver(program: highspy.HighsLp) -> Floats:
    with _SOLVER_LOCK:
        solver = _get_solver()
        # HiGHS accumulates its run time across models.
        solver.setOptionValue("time_limit", solver.getRunTime() + _TIMEOUT_SECONDS)
        solver.setOptionValue("presolve", "on" if program.integrality_ else "off")
        is_rejected = solver.passModel(program) == highspy.HighsStatus.kError
        # HiGHS fixes a thread count for each calling thread at its first run, and fails any later run with another
        # count. Running on a new thread keeps this solver's count independent of the caller's own HiGHS solves.
        solver_thread = Thread(target=solver.run)
        solver_thread.start()
        try:
            solver_thread.join()
        finally:
            solver_thread.join()  # after a KeyboardInterrupt too, since the lock must be held until the run ends
        if is_rejected or solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            status = solver.modelStatusToString(solver.getModelStatus())
            raise OpinorError(f"HiGHS found no optimum for a sentence with {program.num_col_} variables: {status}.")
        return np.array(solver.getSolution().col_value)
