"""Statements, the inference rules, and the only way to make a Theorem."""
