"""Rigorous bounds: a term flattened once, then evaluated on intervals, balls or series in Arb."""
