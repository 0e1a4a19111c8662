"""Choosing k, diagnostics, tables, texts, plots and the report, on top of the estimators."""
