"""One reader for each format. They yield plain records."""
