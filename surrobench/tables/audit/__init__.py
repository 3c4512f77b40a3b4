"""What is wrong or special in a user's table, found before any model is fitted."""

from surrobench.tables.audit.outputs import OutputsAmongInputs

__all__ = ["OutputsAmongInputs"]
