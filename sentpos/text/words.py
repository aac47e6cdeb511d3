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

Keys = NDArray[np.int32]


def tokenize(texts: pl.Series, language: str = "", version: str = TOKENIZER) -> pl.Series:
    """Lower-cased runs of letters and digits. Scripts without spaces give overlapping pairs."""
    plain = texts.clone()
    if len(odd := (texts.str.len_bytes() > texts.str.len_chars()).arg_true()):  # not ASCII
        plain.scatter(odd, texts.gather(odd).str.replace_all(INVISIBLE, "").str.normalize("NFKC"))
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


class Numbering:
    """Numbers strings from 0, in the order in which they come."""

    def __init__(self) -> None:
        self._categories = pl.Categories.random()
        self._kept = pl.Series(dtype=pl.Categorical(self._categories))  # or polars forgets them

    def of(self, strings: pl.Series) -> pl.Series:
        """The numbers of strings, or of lists of them."""
        kinds = [self._kept.dtype, pl.Int32()]
        named, number = map(pl.List, kinds) if strings.dtype == pl.List else kinds
        return strings.cast(named).to_physical().cast(number)

    def named(self, keys: Keys) -> pl.Series:
        """The strings that have these numbers."""
        return pl.Series(keys, dtype=pl.UInt32).cat.to(self._kept.dtype).cast(pl.String)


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
        self._stop_words = pl.Series(list(stop_words), dtype=pl.String).implode()
        self._words, self._stems, self._stem = Numbering(), Numbering(), stemmer(language)
        self._stem_keys: Keys = np.empty(0, np.int32)
        self._is_stop: NDArray[np.bool_] = np.empty(0, np.bool_)
        self._number(pl.Series([list(known)], dtype=pl.List(pl.String)))

    def __len__(self) -> int:
        return len(self._stem_keys)

    def encode(self, texts: pl.Series) -> pl.Series:
        """Each text's word keys, in order.

        The tokenizer runs once for each distinct space-separated chunk, not once for each token.
        """
        split = texts.str.split(" ")
        chunks = split.explode(empty_as_null=False)
        hashes = chunks.hash()
        first = hashes.arg_unique()
        keys = self._number(tokenize(chunks.gather(first), self.language, self.tokenizer))
        distinct = pl.LazyFrame({"hash": hashes.gather(first)}).with_row_index()
        found = pl.LazyFrame({"hash": hashes}).join(distinct, "hash", maintain_order="left")
        rows = np.repeat(np.arange(len(texts), dtype=np.uint32), split.list.len().to_numpy())
        words = keys.gather(found.select("index").collect(engine="streaming").to_series())
        by_text = (
            pl.LazyFrame({"row": rows, "words": words})
            .set_sorted("row")
            .group_by("row", maintain_order=True)
        )
        joined = by_text.agg(pl.col("words").explode(empty_as_null=False))
        return joined.collect(engine="in-memory")["words"]

    def content(self, words: pl.Series) -> pl.DataFrame:
        """One (row, word, stem) for each token of an `encode` result that is no stop word."""
        keys = words.explode(empty_as_null=False).to_numpy()
        kept = np.flatnonzero((~self._is_stop).take(keys))
        ends = np.searchsorted(kept, words.list.len().cum_sum().to_numpy())
        rows = np.repeat(np.arange(len(words), dtype=np.uint32), np.diff(ends, prepend=0))
        keys = keys.take(kept)
        return pl.DataFrame({"row": rows, "word": keys, "stem": self._stem_keys.take(keys)})

    def frame(self, start: int = 0) -> pl.DataFrame:
        """The vocabulary from key `start` on, as the database stores it."""
        keys = np.arange(start, len(self), dtype=np.int32)
        return pl.DataFrame(
            {
                "word_key": keys,
                "word": self._words.named(keys),
                "stem_key": self._stem_keys[start:],
                "stem": self._stems.named(self._stem_keys[start:]),
                "is_stop_word": self._is_stop[start:],
            }
        )

    def _number(self, words: pl.Series) -> pl.Series:
        """The keys of lists of words. New words are stemmed."""
        keys = self._words.of(words)
        size = keys.explode(empty_as_null=False).to_numpy().max(initial=-1) + 1
        if size > len(self):
            new = self._words.named(np.arange(len(self), size, dtype=np.int32))
            stems = self._stems.of(pl.Series(self._stem(new.to_list())))
            self._stem_keys = np.append(self._stem_keys, stems.to_numpy())
            self._is_stop = np.append(self._is_stop, new.is_in(self._stop_words).to_numpy())
        return keys


def first_words(texts: pl.Series, counts: pl.Series) -> pl.Series:
    """Each text as far as its first `count` words. Without spaces, a character is a word."""
    pieces = texts.str.extract_all(rf"[^{LETTER}]*(?:[{UNSPACED}]|[[{LETTER}]--[{UNSPACED}]]+)")
    frame = pl.DataFrame({"text": texts, "pieces": pieces, "count": counts})
    cut = pl.col("pieces").list.head(pl.col("count")).list.join("")
    is_longer = pl.col("pieces").list.len() > pl.col("count")
    return frame.select(pl.when(is_longer).then(cut).otherwise("text")).to_series()
