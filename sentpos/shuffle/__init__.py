"""Reordered copies of the sources, for telling position from content."""
