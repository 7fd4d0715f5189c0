import random
from itertools import combinations, product
from math import inf, isnan, nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opinor import OpinorError
from opinor.decoding import ilp_solver
from opinor.decoding.branch_and_bound import solve_by_branch_and_bound
from opinor.decoding.candidates import Candidates, SelectedLink, SpanCandidate
from opinor.decoding.decoder import decode_links
from opinor.decoding.objective import DEV_CONF, NO_CONF, DecoderConfig, build_problem

DEFAULT_CONFIG = DecoderConfig()
NEURAL_CONFIG = DecoderConfig(shared_source=0)
COEFFICIENTS = "keep_expression discard_expression keep_source discard_source keep_link discard_link".split()
DECODER_CONFIGS = st.sampled_from([DEV_CONF, NO_CONF, DEFAULT_CONFIG, NEURAL_CONFIG]) | st.builds(
    DecoderConfig,
    **dict.fromkeys([*COEFFICIENTS, "shared_source", "statement"], st.sampled_from([0, 0.2, 1, 2.5])),
    no_source=st.sampled_from([None, 0, 1, 2]),
    capacity=st.sampled_from([None, 1, 2, 3]),
)


def generate_candidates(seed, expression_count, source_count, *, position_count=5, ties=False, forced=False):
    rng = random.Random(seed)

    def draw_score():
        return rng.choice([0, 0.5, 1]) if ties else rng.random()

    def draw_candidate():
        start, kind = rng.randrange(position_count), rng.choice(["opinion", "opinion", "statement"])
        return SpanCandidate(
            (start, start + rng.randint(1, 3)), draw_score(), draw_score() / 2, rng.choice([1, 1, 2, 5]), kind
        )

    def fill_pair_matrix(draw_value):
        return np.array([draw_value() for _ in range(expression_count * source_count)]).reshape(
            expression_count, source_count
        )

    return Candidates(
        [draw_candidate() for _ in range(expression_count)],
        [draw_candidate() for _ in range(source_count)],
        fill_pair_matrix(lambda: nan if rng.random() < 0.15 else float(draw_score())),
        np.array([draw_score() / 2 for _ in range(expression_count)]),
        fill_pair_matrix(lambda: rng.random() < 0.2).astype(bool) if forced else None,
    )


def compute_paper_cost(candidates, config, links, sourceless):
    """Return the paper's objective for L_ij (`links`) and N_i (`sourceless`), in its notation; inf if infeasible."""
    expressions, sources = candidates.expressions, candidates.sources
    o = [n + sum(row) for n, row in zip(sourceless, links, strict=True)]
    if any(count > 1 for count in o) or (any(sourceless) and config.no_source is None):
        return inf
    cost, s = 0.0, []
    for j, source in enumerate(sources):
        max_extra_links = (config.capacity or len(expressions) + 1) - 1
        feasible = [
            (s_j, a_j)
            for s_j, a_j in product((0, 1), range(len(expressions) + 1))
            if s_j + a_j == sum(row[j] for row in links) and a_j <= max_extra_links * s_j
        ]
        if not feasible:
            return inf
        [(s_j, a_j)] = feasible
        s.append(s_j)
        cost += -config.keep_source * source.keep * s_j - config.discard_source * source.discard * (1 - s_j)
        cost += config.shared_source * a_j
    for spans, x in ((expressions, o), (sources, s)):
        for a, b in combinations(range(len(spans)), 2):
            if x[a] + x[b] > 1 and set(range(*spans[a].span)) & set(range(*spans[b].span)):
                return inf
    for i, expression in enumerate(expressions):
        cost += -config.keep_expression * expression.keep * o[i] - config.discard_expression * expression.discard * (
            1 - o[i]
        )
        cost += config.statement * (expression.kind == "statement") * o[i]
        cost += -(config.no_source or 0) * candidates.no_source[i] * sourceless[i]
        for j, source in enumerate(sources):
            p, l_ij = candidates.link.item(i, j), links[i][j]
            if isnan(p) and l_ij:
                return inf
            if not isnan(p):
                discount = 4 / (3 + min(expression.rank, source.rank))
                cost += -config.keep_link * discount * p * l_ij - config.discard_link * (1 - p) * (1 - l_ij)
    return cost


def compute_objective(candidates, config, links, sourceless):
    """Return (-forced link count, cost), to be minimized lexicographically."""
    cost = compute_paper_cost(candidates, config, links, sourceless)
    if cost == inf:
        return inf, inf
    return 0 if candidates.forced is None else -np.sum(candidates.forced.ravel() * np.ravel(links)), cost


def evaluate_solution(solution, candidates, config):
    expressions, sources = range(len(candidates.expressions)), range(len(candidates.sources))
    links = [[solution.count((i, j)) for j in sources] for i in expressions]
    return compute_objective(candidates, config, links, [solution.count((i, None)) for i in expressions])


def solve_by_brute_force(candidates, config):
    rows = [row for row in product((0, 1), repeat=len(candidates.sources) + 1) if sum(row) <= 1]  # O_i is binary
    return min(
        compute_objective(candidates, config, [row[1:] for row in assignment], [row[0] for row in assignment])
        for assignment in product(rows, repeat=len(candidates.expressions))
    )


@settings(max_examples=500)
@given(
    st.integers(0, 10**6),
    st.sampled_from([(4, 3), (4, 2), (3, 4), (3, 3), (4, 1), (2, 2), (1, 1), (3, 0), (0, 2), (0, 0)]),
    st.fixed_dictionaries(
        {"position_count": st.sampled_from([3, 6, 20]), "ties": st.booleans(), "forced": st.booleans()}
    ),
    DECODER_CONFIGS,
)
def test_every_solver_matches_the_brute_force_optimum(seed, shape, generator_options, config):
    candidates = generate_candidates(seed, *shape, **generator_options)
    optimum = solve_by_brute_force(candidates, config)
    for solution in (
        decode_links(candidates, config),
        ilp_solver.solve_ilp(build_problem(candidates, config)),
        ilp_solver.solve_ilp(build_problem(candidates, config, prune=False), relaxation_first=False),
    ):
        assert evaluate_solution(solution, candidates, config) == pytest.approx(optimum, abs=1e-6)
        spans = [candidates.expressions[link.expression].span for link in solution]
        assert spans == sorted(spans)


def test_larger_problems_are_optimal_with_and_without_the_highs_fallback():
    fallback_count = 0
    for seed, config in product(range(8), (DEV_CONF, DEFAULT_CONFIG, NEURAL_CONFIG)):
        candidates = generate_candidates(seed, 6 + 2 * seed, 8, position_count=20)
        fallback_count += solve_by_branch_and_bound(build_problem(candidates, config)) is None
        optimum = evaluate_solution(
            ilp_solver.solve_ilp(build_problem(candidates, config, prune=False), relaxation_first=False),
            candidates,
            config,
        )
        assert evaluate_solution(decode_links(candidates, config), candidates, config) == pytest.approx(
            optimum, abs=1e-6
        )
    assert 0 < fallback_count < 24


def make_certain_candidates(*spans):
    return [SpanCandidate(span, 1.0, 0.0, 1) for span in spans]


def test_default_config_allows_many_links_per_source_and_no_source_unlike_no_conf():
    link = np.array([[0.9], [0.8], [0.7], [nan]])
    candidates = Candidates(
        make_certain_candidates((1, 2), (3, 4), (5, 6), (7, 8)),
        make_certain_candidates((0, 1)),
        link,
        np.array([0, 0, 0, 1.0]),
    )
    assert decode_links(candidates, DEFAULT_CONFIG) == [(0, 0), (1, 0), (2, 0), (3, None)]
    assert decode_links(candidates, NO_CONF) == [(0, 0), (1, 0)]


def test_fractional_relaxation_is_not_rounded():
    # Each source links to two of the three expressions, so the LP optimum selects half of each, at a cost of 1.5.
    link = np.array([[1, 1, nan], [nan, 1, 1], [1, nan, 1]])
    costly_sources = [SpanCandidate((j, j + 1), 0.0, 1.0, 1) for j in range(3)]
    candidates = Candidates(make_certain_candidates((4, 5), (5, 6), (6, 7)), costly_sources, link, np.zeros(3))
    config = DecoderConfig(no_source=None, shared_source=0)
    assert evaluate_solution(
        ilp_solver.solve_ilp(build_problem(candidates, config)), candidates, config
    ) == pytest.approx(solve_by_brute_force(candidates, config))


def make_clause_candidates(count, *, conflicting):
    """Each clause has two expressions and two overlapping sources. With `conflicting`, their preferences differ."""
    expressions = make_certain_candidates(*((10 * k + 3 + i, 10 * k + 4 + i) for k in range(count) for i in (0, 1)))
    sources = make_certain_candidates(*((10 * k, 10 * k + 1 + j) for k in range(count) for j in (0, 1)))
    link = np.kron(np.eye(count), [[0.9, 0.6], [0.7, 0.8] if conflicting else [0.8, 0.7]])
    sources = [source._replace(keep=0.0) for source in sources]
    return Candidates(expressions, sources, link, np.zeros(2 * count))


@pytest.mark.parametrize("conflicting", [False, True])
def test_500_candidates_need_highs_only_if_constraints_are_active(conflicting):
    candidates = make_clause_candidates(125, conflicting=conflicting)
    assert decode_links(candidates, NEURAL_CONFIG) == [SelectedLink(i, i - i % 2) for i in range(250)]
    assert (solve_by_branch_and_bound(build_problem(candidates, NEURAL_CONFIG)) is None) == conflicting


def test_solver_timeout_raises_an_error(monkeypatch):
    monkeypatch.setattr(ilp_solver, "_TIMEOUT_SECONDS", 0.0)
    with pytest.raises(OpinorError, match="HiGHS found no optimum"):
        decode_links(make_clause_candidates(125, conflicting=True), NEURAL_CONFIG)
