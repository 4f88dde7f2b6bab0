"""Sentences that several methods paragraphs share."""

from collections.abc import Mapping
from typing import Any

from modmax._version import __version__
from modmax.errors import counted, listing
from modmax.matrix import ModularityMatrix
from modmax.network import Stack
from modmax.network.coupling import Coupling
from modmax.network.series import Windows
from modmax.nulls import BY_NAME

REALIZED = (
    "Realized modularity, Q′_R, is twice the share of positive weight inside modules, less 1 "
    "(Poisot, 2013)."
)

_DESCENT = (
    "greedy descent of the Louvain and Leiden family (Blondel et al., 2008; Traag et al., 2019)"
)
_RAISED = (
    "a level raised from the expectation under permuted labels, p, to p + λ(½ − p), where λ is the "
    "runs' mean adjusted Rand index"
)
_RULES = {
    None: "",
    "permutation": (
        " Each round maximised co-assignment less its expectation under permuted labels (Zamani "
        "Esfahlani et al., 2021); a higher level gave nothing clearly more like the runs."
    ),
    "raised": (
        f" Each round maximised co-assignment less {_RAISED}, since p alone merges modules that "
        "only a few runs merge."
    ),
    "medoid": " The runs shared too little, so we report the run that is most like the others.",
}
_MEASURES = {False: "", "pearson": "Pearson correlations", "fisher": "Fisher-z correlations"}


def number(value: Any) -> str:
    """A parameter. One that differs by layer is listed, or given by its range."""
    if not isinstance(value, list | tuple):
        return f"{value:.6g}" if isinstance(value, float) else str(value)
    if len(value) > 12 and all(isinstance(each, int | float) for each in value):
        return f"{min(value):.6g} to {max(value):.6g} by layer"
    return f"{listing(map(number, value), 12)} by layer"


def null(label: str, parameters: Mapping[str, Any] | None = None) -> str:
    """As in "the degree null model (swaps = 10; Maslov and Sneppen, 2002)"."""
    names = label.split(" + ")
    details = [f"{name} = {number(value)}" for name, value in (parameters or {}).items()]
    citations = (BY_NAME[name].citation for name in names if name in BY_NAME)
    details += [each.replace(" (", ", ").replace(")", "") for each in citations if each]
    known = all(name in BY_NAME for name in names)
    text = f"the {' and '.join(names)} null model{'s' * (len(names) > 1)}"
    if not known and len(names) == 1:
        text = f"a null model of our own (“{label}”)"
    return f"{text} ({'; '.join(details)})" if details else text


def data(matrix: ModularityMatrix) -> str:
    """What was analysed."""
    source = matrix.network
    if source is None:
        return f"We analysed a given modularity matrix B of {counted(matrix.n_nodes, 'node')}."
    if not isinstance(source, Stack):
        return f"We analysed one network ({source.describe()})."
    text = f"We analysed a multilayer network ({source.describe()})."
    if isinstance(cut := source.origin, Windows):
        text += (
            f" Its layers were {_MEASURES['fisher' if cut.fisher else 'pearson']} in "
            f"{'tapered ' * (cut.taper is not None)}windows of {cut.length:,} frames, "
            f"{cut.step:,} frames apart."
        )
    return text


def objective(matrix: ModularityMatrix, *, gamma: str = "", omega: bool = True) -> str:
    """What Q is. A sweep words its own `gamma`, and leaves `omega` out."""
    if matrix.null is None:
        return "Modularity, Q, was the sum of B inside modules."
    gamma = gamma or f"resolution γ = {number(matrix.gamma)}"
    text = f"Modularity, Q, was defined by {null(matrix.null, matrix.parameters)}, at {gamma}."
    if matrix.coupling is None:
        return text
    ties = _ties(matrix.coupling, omega)
    return f"{text} Each node was coupled to itself {ties} (Mucha et al., 2010)."


def _ties(coupling: Coupling, omega: bool) -> str:
    strength = f", with ω = {number(coupling.omega)}" if omega else ""
    if coupling.kind == "ordinal":
        return f"in adjacent layers{strength}"
    if coupling.kind == "categorical":
        return f"in all other layers{strength}"
    if coupling.kind == "matrix":
        return f"across layers by a given matrix of weights times ω{strength}"
    return f"in layers that differ in one factor, by {coupling!r} with each factor's ω in brackets"


def search(effort: str, multilayer: bool = False) -> str:
    """How one search works."""
    text = f"A search (effort “{effort}”) was one {_DESCENT}"
    if effort != "quick":
        text = (
            f"A search (effort “{effort}”) repeated a {_DESCENT} and recombined the partitions "
            "pairwise in a tournament"
        )
    if multilayer:
        # The largest stacks get a single entrant, so no tournament is claimed.
        text = (
            f"A search (effort “{effort}”) recombined partitions of the summed and of the single "
            f"layers, each from a {_DESCENT}, and moved each node's labels in all layers together"
        )
    return f"{text}."


def consensus(converged: bool, rule: str | None = None) -> str:
    """How a consensus came about. Only an ensemble knows its `rule`."""
    end = "until all runs agreed" if converged else "which did not converge"
    return (
        "For a consensus, we clustered the runs' co-assignment repeatedly (after Lancichinetti "
        f"and Fortunato, 2012), {end}.{_RULES[rule]}"
    )


def software(seed: int | None = None) -> str:
    return f"We used modmax {__version__}" + ("." if seed is None else f", with seed {seed}.")


def sided(alternative: str) -> str:
    """Which draws count against the observed value."""
    if alternative == "two-sided":
        return "p was two-sided: twice the smaller of the two values of (1 + hits)/(1 + draws)."
    reach = "high" if alternative == "greater" else "low"
    return f"p was one-sided: (1 + hits)/(1 + draws), where a hit is a draw at least as {reach}."
