"""One answer from many partitions. Nothing here needs a matrix of nodes × nodes."""

from modmax.analysis.consensus.medoid import RandIndex, medoid_of
from modmax.analysis.consensus.recluster import consensus_of
from modmax.analysis.consensus.votes import Votes

__all__ = ["RandIndex", "Votes", "consensus_of", "medoid_of"]
