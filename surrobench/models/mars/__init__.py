"""Multivariate adaptive regression splines (Friedman, 1991)."""

from surrobench.models.mars.model import Mars

__all__ = ["Mars"]
