"""Where in their sources do summaries get their content?"""

from typing import TYPE_CHECKING

from sentpos.errors import DatabaseError, InputError, QueryError, SentposError
from sentpos.version import __version__

if TYPE_CHECKING:
    from sentpos.corpus import Corpus

__all__ = ["Corpus", "DatabaseError", "InputError", "QueryError", "SentposError", "__version__"]


def __getattr__(name: str) -> object:
    """Import `Corpus` on first use, so that the command can catch Ctrl-C before DuckDB loads."""
    if name != "Corpus":
        raise AttributeError(f"module 'sentpos' has no attribute '{name}'")
    from sentpos.corpus import Corpus

    return Corpus
