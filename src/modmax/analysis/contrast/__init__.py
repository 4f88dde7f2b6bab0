"""Modules that differ between groups or conditions, or that follow a variable."""

from modmax.analysis.contrast.questions import associate, contrast
from modmax.analysis.contrast.result import Contrast

__all__ = ["Contrast", "associate", "contrast"]
