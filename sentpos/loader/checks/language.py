"""Which documents are in another language than the corpus?"""

from collections.abc import Sequence

import polars as pl

from sentpos.loader.records import Issues, Origin
from sentpos.text import language as languages


def note_others(
    sentences: pl.DataFrame, origins: Sequence[Origin], language: str, issues: Issues
) -> None:
    """Report each such document. Only those with few of the language's stop words are read."""
    stop_share = 1 - pl.sum("content_words") / pl.sum("word_count")
    documents = sentences.group_by("document_key", maintain_order=True).agg(share=stop_share)
    doubtful = documents.with_row_index().filter(pl.col("share") < languages.NATIVE_STOP_SHARE)
    if doubtful.is_empty():
        return
    openings = sentences.filter(pl.col("position") <= 8).select("document_key", "text")
    texts = doubtful.join(openings, "document_key", maintain_order="left_right")
    for index, text in (
        texts.group_by("index", maintain_order=True).agg(pl.col("text").str.join(" ")).rows()
    ):
        found = languages.detect(text) if len(text) > languages.SHORTEST_VOTE else language
        if found not in {language, languages.UNDETERMINED}:
            detail = f"the text looks like '{found}' and was treated as '{language}'"
            file, line = origins[index]
            issues.add(file, line, "other-language", detail)
