"""Plan how to read files, read and store them, and check the plan against the text."""
