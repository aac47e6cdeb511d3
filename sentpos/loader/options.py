"""What a user can say about the files being loaded."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sentpos.errors import InputError

SAMPLE = Path(__file__).parents[1] / "sample"


@dataclass(frozen=True)
class LoadOptions:
    """The options of `sentpos load`. Whatever is left out is worked out from the files."""

    language: str | None = None
    text_field: str | None = None
    summary_field: str | Sequence[str] | None = None
    id_field: str | None = None
    cluster_field: str | None = None
    text_list: str | None = None  # sentences, paragraphs or documents
    summary_list: str | None = None  # sentences or summaries
    stop_words: str | Path | None = None
    encoding: str | None = None
    summaries: bool = True  # False loads sources alone
    errata: bool = True
    layers: bool = True

    def __post_init__(self) -> None:
        if self.text_list not in {None, "sentences", "paragraphs", "documents"}:
            raise InputError("--text-list is sentences, paragraphs or documents.")
        if self.summary_list not in {None, "sentences", "summaries"}:
            raise InputError("--summary-list is sentences or summaries.")
