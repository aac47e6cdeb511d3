"""Readers that yield plain records, and the writer that alone stores them."""
