"""Points in, runs out: formulas, Python code and programs."""
