"""Results as text and files, and the SQL prompt."""
