"""The tokenizer, and the vocabulary that turns words into integer keys."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sentpos.text.language import stemmer

TOKENIZER = "unicode-2"
DOTLESS_I = {"tr", "az"}
BRACKET_NAMES = "-[lr][rsc]b-"  # the Penn Treebank's
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
LETTER = r"\p{L}\p{M}\p{N}"
UNSPACED_RUN = rf"[[{UNSPACED}]&&[{LETTER}]]+"
WORD = rf"{UNSPACED_RUN}|[[\p{{L}}\p{{N}}]--[{UNSPACED}]][[{LETTER}]--[{UNSPACED}]]*"
INVISIBLE = "[\u00ad\u200c\u200d\u2060\ufeff]"
CACHE_BITS = 21


def tokenize(texts: pl.Series, language: str = "", version: str = TOKENIZER) -> pl.Series:
    """Lower-cased runs of letters and digits. Scripts without spaces give overlapping pairs."""
    plain = texts.str.replace_all(INVISIBLE, "").str.normalize("NFKC")
    if version == "unicode-1":  # words that are added to a database must match those in it
        plain = plain.str.to_lowercase()
    else:
        capitals = {"İ": "i", "I": "ı" if language in DOTLESS_I else "i"}
        plain = (
            plain.str.replace_many(capitals).str.to_lowercase().str.replace_all(BRACKET_NAMES, " ")
        )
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


def parse_stop_list(text: str, language: str = "") -> list[str]:
    """The words of a stop list, which may have `#` or `|` comments."""
    return sorted(set(tokenize(pl.Series([re.sub(r"[#|].*", "", text)]), language)[0]))


class Vocabulary:
    """Words and stems by key. Keys are arbitrary: no result may depend on their order."""

    def __init__(
        self,
        language: str,
        stop_words: Iterable[str],
        known: Iterable[str] = (),
        tokenizer: str = TOKENIZER,
    ) -> None:
        self.language, self.tokenizer = language, tokenizer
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

        The pattern runs once for each distinct space-separated chunk, not once for each token.
        """
        if texts.is_empty():
            return pl.Series("words", [], pl.List(pl.Int32))
        split = texts.str.split(" ")
        codes = self._chunk_codes(split.explode())
        counts = self._chunk_sizes.take(codes)
        ends = np.cumsum(counts, dtype=np.int32)
        index = np.repeat(self._chunk_ends.take(codes) - ends, counts)
        index += np.arange(len(index), dtype=np.int32)
        flat = pl.lit(pl.Series(self._chunk_words.take(index)).implode()).first()
        text_ends = ends.take(split.list.len().cum_sum().to_numpy() - 1)
        lengths = np.diff(text_ends, prepend=0)
        sliced = flat.list.slice(pl.lit(pl.Series(text_ends - lengths)), pl.lit(pl.Series(lengths)))
        return pl.select(words=sliced).to_series()

    def content(self, words: pl.Series) -> pl.DataFrame:
        """One (row, word, stem) for each token of an `encode` result that is no stop word."""
        keys = words.explode(empty_as_null=False).to_numpy()
        kept = np.flatnonzero((~self.is_stop).take(keys))
        ends = np.searchsorted(kept, words.list.len().cum_sum().to_numpy())
        rows = np.repeat(np.arange(len(words), dtype=np.uint32), np.diff(ends, prepend=0))
        keys = keys.take(kept)
        return pl.DataFrame({"row": rows, "word": keys, "stem": self.stem_keys.take(keys)})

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
        self._cached_hashes = np.zeros(2**CACHE_BITS, np.uint64)
        self._cached_codes = np.zeros(2**CACHE_BITS, np.int32)
        self._chunk_sizes = self._chunk_ends = self._chunk_words = np.empty(0, np.int32)

    def _chunk_codes(self, chunks: pl.Series) -> NDArray[np.int32]:
        """Each chunk's number. A slot of the cache holds the last chunk whose hash led to it."""
        if len(self._chunk_sizes) > 2**CACHE_BITS:
            self._forget_chunks()
        hashes = chunks.hash().to_numpy() | np.uint64(1)  # 0 marks an empty slot
        slots = (hashes >> np.uint64(64 - CACHE_BITS)).view(np.int64)
        codes: NDArray[np.int32] = self._cached_codes.take(slots)
        if len(missed := np.flatnonzero(self._cached_hashes.take(slots) != hashes)):
            _, first, number = np.unique(hashes[missed], return_index=True, return_inverse=True)
            codes[missed], new = len(self._chunk_sizes) + number, missed[first]
            self._learn(tokenize(chunks.gather(new), self.language, self.tokenizer))
            new = new[np.diff(slots[new], prepend=-1) > 0]
            self._cached_hashes[slots[new]], self._cached_codes[slots[new]] = (
                hashes[new],
                codes[new],
            )
        return codes

    def _learn(self, chunks: pl.Series) -> None:
        words = chunks.explode(empty_as_null=False).to_list()
        if new := [word for word in dict.fromkeys(words) if word not in self.words]:
            self._add(new)
        keys = np.fromiter(map(self.words.__getitem__, words), np.int32, len(words))
        self._chunk_words = np.concatenate([self._chunk_words, keys])
        self._chunk_sizes = np.concatenate(
            [self._chunk_sizes, chunks.list.len().cast(pl.Int32).to_numpy()]
        )
        self._chunk_ends = np.cumsum(self._chunk_sizes, dtype=np.int32)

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
