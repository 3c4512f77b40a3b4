"""Fitted models as source code, workbooks and FMUs that stand alone.

`tracing` finds a model's `graph`, and `description` adds its names and ranges. `loops`,
`broadcasts` and `cells` print a graph in three ways, and each format's module adds its own words.
"""

SUFFIXES = {"c": ".c", "python": ".py", "matlab": ".m", "excel": ".xlsx", "fmu": ".fmu"}
