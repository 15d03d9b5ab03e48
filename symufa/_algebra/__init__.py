"""Exact reasoning: normal forms, the signs of constants, and limits. The kernel trusts these."""
