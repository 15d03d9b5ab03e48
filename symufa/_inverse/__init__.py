"""Branches, closed forms with their steps, and certified numeric values."""
