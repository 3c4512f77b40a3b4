"""Second-order cut-HDMR, which chooses its own points."""

from surrobench.models.hdmr.model import CutHDMR

__all__ = ["CutHDMR"]
