"""Untrusted search for proofs and counterexamples. It can only ask the kernel."""
