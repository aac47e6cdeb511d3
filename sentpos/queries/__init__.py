"""Named, versioned SQL queries, and the code that finds, composes, signs and runs them."""
