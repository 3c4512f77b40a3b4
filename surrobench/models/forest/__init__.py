"""Random forests (Breiman, 2001)."""

from surrobench.models.forest.model import Forest

__all__ = ["Forest"]
