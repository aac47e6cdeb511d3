"""Extractive summaries from a position policy, and their evaluation on held-out clusters."""
