"""CSTNews: its documents and summaries, and a reader for each annotation layer."""
