"""Runs Markov chains, and says when to stop and whether they converged."""
