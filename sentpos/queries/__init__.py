"""Named, versioned SQL queries. engine/ runs them; the other folders hold SQL alone."""
