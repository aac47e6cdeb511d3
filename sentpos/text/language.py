"""Which language a corpus is in, and that language's stop list and stemmer."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import pycld2
import Stemmer

from sentpos.errors import InputError
from sentpos.progress import log

UNDETERMINED = "und"
OLD_CODES = {"iw": "he", "jw": "jv", "nb": "no", "nn": "no"}
CODES = {name.lower(): code.split("-")[0] for name, code in pycld2.LANGUAGES if code[:2] != "xx"}
NOT_PROSE = re.compile(r"NEWLINE_CHAR|[^\w .,'\u0300-\u1fff]")
SHORTEST_VOTE = 100  # characters; shorter texts are judged together
SMALLEST_MAJORITY = 0.8


def normalize(language: str) -> str:
    """The ISO 639-1 code for `pt`, `pt-BR` or `Portuguese`."""
    name = re.split(r"[-_]", language.strip().lower())[0]
    code = name if name in CODES.values() else CODES.get(name, name)
    if code != UNDETERMINED and code not in {*CODES.values(), *OLD_CODES, *OLD_CODES.values()}:
        raise InputError(f"unknown language '{language}'. Give a code such as en or pt, or und.")
    return OLD_CODES.get(code, code)


def detect(text: str, *, guess: bool = False) -> str:
    """The language of one text, or `und` where it is too short to tell or to guess."""
    reliable, _, guesses = pycld2.detect(
        NOT_PROSE.sub(" ", text[:1000]), isPlainText=True, bestEffort=guess
    )
    code = guesses[0][1].split("-")[0]
    return OLD_CODES.get(code, code) if reliable and code not in {"un", "xx"} else UNDETERMINED


def majority(texts: Iterable[str]) -> str:
    """The language of a sample of documents. A mixed sample is refused."""
    sample = list(texts)
    votes: Counter[str] = Counter()
    for text in sample:
        if len(text) >= SHORTEST_VOTE:
            votes[detect(text)] += min(len(text), 1000)
    del votes[UNDETERMINED]
    if not votes:
        joined = " ".join(sample)
        if (language := detect(joined)) == UNDETERMINED:
            language = detect(joined, guess=True)
            log.warning(
                "The text is too short to tell its language, so '%s' is a guess. Pass --language.",
                language,
            )
        return language
    language, weight = votes.most_common(1)[0]
    if weight < SMALLEST_MAJORITY * votes.total():
        raise InputError(
            f"the documents are in several languages ({', '.join(sorted(votes))}). Load each "
            "into its own database, or choose one with --language."
        )
    return language


def stop_list(language: str) -> str:
    """The default stop list: our own function words where we have them, else stopwords-iso."""
    own = Path(__file__).parent / "stopwords" / f"{language}.txt"
    if own.exists():
        return own.read_text(encoding="utf-8")
    import stopwordsiso

    return "\n".join(sorted(word for word in stopwordsiso.stopwords(language) if " " not in word))


def stemmer(language: str) -> Callable[[list[str]], list[str]]:
    """The Snowball stemmer, or no stemming for a language that has none."""
    try:
        stem: Callable[[list[str]], list[str]] = Stemmer.Stemmer(language, 0).stemWords
    except KeyError:
        return list
    return stem
