"""The five hypotheses, and Θ."""
