"""Fitted models as source code, workbooks and FMUs that stand alone."""
