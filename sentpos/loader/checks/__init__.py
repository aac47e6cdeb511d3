"""Check what was read against the text itself."""
