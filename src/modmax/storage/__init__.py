"""Results to and from a folder of tables, and other files that modmax writes."""

from modmax.storage.atomic import replacing, write_atomically

__all__ = ["replacing", "write_atomically"]
