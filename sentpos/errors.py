"""The one family of errors. Each message names the cause and, where there is one, the remedy."""


class SentposError(Exception):
    """Base class of every error that sentpos raises on purpose."""


class InputError(SentposError):
    """A file that is missing, malformed, ambiguous or past a limit."""


class DatabaseError(SentposError):
    """A database that is missing, locked, in the way or out of space."""


class QueryError(SentposError):
    """A query that is unknown, does not run, or has nothing to run on."""
