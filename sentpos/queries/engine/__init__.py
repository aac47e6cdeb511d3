"""Finds, chains, binds and signs queries."""
