"""A result as one self-contained HTML page."""

from modmax.reporting.page import Report, report

__all__ = ["Report", "report"]
