"""Modules that differ between groups or conditions, or that follow a variable."""

from modmax.analysis.contrast.cohort import read_cohort
from modmax.analysis.contrast.questions import associate, contrast
from modmax.analysis.contrast.result import Contrast

__all__ = ["Contrast", "associate", "contrast", "read_cohort"]
