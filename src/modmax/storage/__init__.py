"""Results to and from a folder of tables, and the other files that modmax writes."""

from modmax.storage.atomic import replacing, write_atomically
from modmax.storage.folder import load, save
from modmax.storage.graphml import write_graphml

__all__ = ["load", "replacing", "save", "write_atomically", "write_graphml"]
