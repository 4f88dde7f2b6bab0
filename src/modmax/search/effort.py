"""What each effort does. It depends on the number of nodes and the form of B alone, so an
observed network and its random draws get the same."""

from modmax._types import Effort
from modmax.search.problem import DenseProblem, Problem, shape_of
from modmax.search.tournament import Plan

LOUVAIN = Plan(
    height=0,
    refining=False,
    scattering=False,
    first_trials=0.0,
    trials=0.0,
    repeats=0.0,
    last_repeats=0,
)


def plan_for(problem: Problem, effort: Effort) -> Plan:
    n_nodes, dense = shape_of(problem)[1], isinstance(problem, DenseProblem)
    if effort == "quick":
        return LOUVAIN._replace(refining=True, first_trials=0.3) if dense else LOUVAIN
    if effort == "thorough":
        sizes = (60, 500, 1500, 4000, 10_000) if dense else (60, 1500, 10_000, 50_000, 300_000)
        height = (9, 10, 8, 7, 6, 5)[sum(n_nodes > size for size in sizes)]
        return Plan(height, False, n_nodes <= 1500, 0.0, 2.0, 1.0, 20)
    if dense:
        return Plan(5 if 100 < n_nodes <= 4000 else 4, False, True, 0.0, 1.0, 0.5, 4)
    # Two sides, two directions or two signs make a rougher landscape.
    rough = not isinstance(problem, DenseProblem) and problem.left.shape[2] > 1
    if n_nodes <= (1500 if rough else 150):
        return Plan(5 if rough else 3, False, True, 0.0, 4.0 if rough else 1.0, 0.0, 4)
    return Plan(3, False, False, 0.0, 0.25, 0.0, 2 if n_nodes <= 1500 else 8)
