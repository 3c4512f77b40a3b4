"""The model that finds the structure in the data."""

from surrobench.models.auto.model import Auto

__all__ = ["Auto"]
