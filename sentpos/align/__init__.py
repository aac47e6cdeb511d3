"""Links that sentpos makes itself."""
