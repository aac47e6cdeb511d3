"""Where in their sources do summaries get their content?"""

from sentpos.corpus import Corpus
from sentpos.errors import DatabaseError, InputError, QueryError, SentposError
from sentpos.version import __version__

__all__ = ["Corpus", "DatabaseError", "InputError", "QueryError", "SentposError", "__version__"]
