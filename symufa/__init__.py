"""Exact network weights, closed-form inverses and proved inequalities."""
