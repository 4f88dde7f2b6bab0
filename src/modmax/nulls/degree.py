"""The null that rewires a network and keeps every node's degree."""

from dataclasses import dataclass
from typing import ClassVar

from modmax.errors import check_count
from modmax.network import Network
from modmax.nulls.base import Null, Sampler
from modmax.nulls.chains import DegreeChain
from modmax.nulls.wiring import Wiring


@dataclass(frozen=True)
class Degree(Null):
    """Every network with these degrees is equally likely, and the weights are shuffled.

    Directed networks keep in- and out-degrees, and signed ones the degrees of each sign.
    Self-loops stay where they are.

    Parameters
    ----------
    swaps
        How many swaps a draw makes for each link, on average.
    """

    name = "degree"
    keeps: ClassVar[tuple[str, ...]] = ("degrees", "weights", "loops")
    hypothesis = "its nodes' degrees"
    citation = "Maslov and Sneppen (2002); Strona et al. (2014)"

    swaps: int = 10

    def __post_init__(self) -> None:
        check_count("swaps", self.swaps)

    def sampler(self, net: Network) -> Sampler:
        chain = self._chain(net)
        return lambda seeds: chain.wiring.dealt(chain(seeds))

    def _chain(self, net: Network) -> DegreeChain:
        chain = DegreeChain(Wiring.of(net), self.swaps)
        if chain.rigid and not chain.wiring.varied:
            raise self.cannot_test(
                "no swap of links keeps its degrees",
                'The degrees alone explain it; "erdos-renyi" does not keep them.',
            )
        return chain
