"""The tokenizer, and the vocabulary that turns words into integer keys."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sentpos.text.language import stemmer

TOKENIZER = "unicode-1"
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
LETTER = r"\p{L}\p{M}\p{N}"
UNSPACED_RUN = rf"[[{UNSPACED}]&&[{LETTER}]]+"
WORD = rf"{UNSPACED_RUN}|[[\p{{L}}\p{{N}}]--[{UNSPACED}]][[{LETTER}]--[{UNSPACED}]]*"
INVISIBLE = "[\u00ad\u200c\u200d\u2060\ufeff]"
MOST_CACHED_CHUNKS = 2_000_000


def tokenize(texts: pl.Series) -> pl.Series:
    """Lower-cased runs of letters and digits. Scripts without spaces give overlapping pairs."""
    plain = texts.str.replace_all(INVISIBLE, "").str.normalize("NFKC").str.to_lowercase()
    words = plain.str.extract_all(WORD)
    if not plain.str.contains(UNSPACED_RUN).any():
        return words
    runs = set(plain.str.extract_all(UNSPACED_RUN).explode().drop_nulls())
    paired = [
        [piece for word in row for piece in (_pairs(word) if word in runs else [word])]
        for row in words.to_list()
    ]
    return pl.Series(paired, dtype=pl.List(pl.String))


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def parse_stop_list(text: str) -> list[str]:
    """The words of a stop list, which may have `#` or `|` comments."""
    return sorted(set(tokenize(pl.Series([re.sub(r"[#|].*", "", text)]))[0]))


class Vocabulary:
    """Words and stems by key. Keys are arbitrary: no result may depend on their order."""

    def __init__(self, language: str, stop_words: Iterable[str], known: Iterable[str] = ()) -> None:
        self.language = language
        self.stop_words = frozenset(stop_words)
        self.words: dict[str, int] = {}
        self.stems: dict[str, int] = {}
        self.stem_keys: NDArray[np.int32] = np.empty(0, np.int32)
        self.is_stop: NDArray[np.bool_] = np.empty(0, np.bool_)
        self._stem = stemmer(language)
        self._forget_chunks()
        self._add(list(known))

    def encode(self, texts: pl.Series) -> pl.Series:
        """Each text's word keys, in order.

        The pattern runs once for each distinct space-separated chunk, not once per token.
        """
        if texts.is_empty():
            return pl.Series("words", [], pl.List(pl.Int32))
        if len(self._chunk_words) > MOST_CACHED_CHUNKS:
            self._forget_chunks()
        split = texts.str.split(" ")
        chunks = split.explode().cast(self._chunk_type)
        codes = chunks.to_physical()
        self._learn(chunks.filter(codes >= len(self._chunk_words)).unique())
        words = self._chunk_words.gather(codes)
        ends = words.list.len().cum_sum().gather(split.list.len().cum_sum() - 1).cast(pl.Int64)
        starts = ends.shift(fill_value=0)
        flat = words.explode(empty_as_null=False).implode()
        sliced = pl.lit(flat).first().list.slice(pl.lit(starts), pl.lit(ends - starts))
        return pl.select(words=sliced).to_series()

    def content(self, words: pl.Series) -> pl.DataFrame:
        """One (row, word, stem) for each token of an `encode` result that is no stop word."""
        keys = words.explode(empty_as_null=False).to_numpy()
        rows = np.repeat(np.arange(len(words), dtype=np.uint32), words.list.len().to_numpy())
        kept = np.flatnonzero(~self.is_stop.take(keys))
        keys = keys.take(kept)
        return pl.DataFrame(
            {"row": rows.take(kept), "word": keys, "stem": self.stem_keys.take(keys)}
        )

    def frame(self, start: int = 0) -> pl.DataFrame:
        """The vocabulary from key `start` on, as the database stores it."""
        return pl.DataFrame(
            {
                "word_key": np.arange(len(self.words), dtype=np.int32),
                "word": pl.Series(list(self.words), dtype=pl.String),
                "stem_key": self.stem_keys,
                "stem": pl.Series(list(self.stems), dtype=pl.String).gather(self.stem_keys),
                "is_stop_word": self.is_stop,
            }
        )[start:]

    def _forget_chunks(self) -> None:
        self._chunk_type = pl.Categorical(pl.Categories.random())
        self._chunk_words = pl.Series([], dtype=pl.List(pl.Int32))
        # polars drops a category mapping once no series uses it.
        self._mapping_holder = pl.Series([], dtype=self._chunk_type)

    def _learn(self, chunks: pl.Series) -> None:
        if chunks.is_empty():
            return
        words = tokenize(chunks.gather(chunks.to_physical().arg_sort()).cast(pl.String))
        distinct = words.explode(empty_as_null=False).unique(maintain_order=True).to_list()
        self._add([word for word in distinct if word not in self.words])
        keys = pl.element().replace_strict(
            pl.Series(distinct, dtype=pl.String),
            pl.Series([self.words[word] for word in distinct], dtype=pl.Int32),
            return_dtype=pl.Int32,
        )
        learnt = words.list.eval(keys).cast(pl.List(pl.Int32))
        self._chunk_words = pl.concat([self._chunk_words, learnt], rechunk=True)

    def _add(self, words: list[str]) -> None:
        self.words.update((word, key) for key, word in enumerate(words, len(self.words)))
        stems = [self.stems.setdefault(stem, len(self.stems)) for stem in self._stem(words)]
        stops = [word in self.stop_words for word in words]
        self.stem_keys = np.concatenate([self.stem_keys, np.array(stems, np.int32)])
        self.is_stop = np.concatenate([self.is_stop, np.array(stops, np.bool_)])


def first_words(texts: pl.Series, counts: pl.Series) -> pl.Series:
    """Each text as far as its first `count` words. Without spaces, a character is a word."""
    pieces = texts.str.extract_all(rf"[^{LETTER}]*(?:[{UNSPACED}]|[[{LETTER}]--[{UNSPACED}]]+)")
    frame = pl.DataFrame({"text": texts, "pieces": pieces, "count": counts})
    cut = pl.col("pieces").list.head(pl.col("count")).list.join("")
    is_longer = pl.col("pieces").list.len() > pl.col("count")
    return frame.select(pl.when(is_longer).then(cut).otherwise("text")).to_series()
