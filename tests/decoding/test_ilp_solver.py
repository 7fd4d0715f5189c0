import subprocess
import sys

import pytest

# HiGHS keeps its thread count for the lifetime of a thread, so each order of calls needs a new process.
PROGRAM = """
import sys
import highspy
import numpy as np
from opinor.decoding.candidates import Candidates, SpanCandidate
from opinor.decoding.ilp_solver import solve_ilp
from opinor.decoding.objective import DecoderConfig, build_problem

def solve_caller_problem():
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 2)
    solver.maximize(solver.addIntegral(lb=0, ub=3))
    assert solver.getModelStatus() == highspy.HighsModelStatus.kOptimal

def solve_opinor_problem():
    expression, source = SpanCandidate((2, 3), 0.9, 0.1, 1), SpanCandidate((0, 1), 0.9, 0.1, 1)
    candidates = Candidates([expression], [source], np.array([[0.9]]), np.array([0.0]))
    assert solve_ilp(build_problem(candidates, DecoderConfig()), relaxation_first=False) == [(0, 0)]

for owner in sys.argv[1:] * 2:
    solve_caller_problem() if owner == "caller" else solve_opinor_problem()
"""


@pytest.mark.parametrize("order", [("caller", "opinor"), ("opinor", "caller")])
def test_the_thread_count_is_independent_of_the_callers_solver(order):
    completed = subprocess.run([sys.executable, "-c", PROGRAM, *order], capture_output=True, text=True)
    assert completed.returncode == 0, completed.stderr
