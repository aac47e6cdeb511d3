"""What each language does differently, from the data files beside this one."""

import re
import tomllib
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from sentpos.text.language import stop_list

FOLDER = Path(__file__).parent


@cache
def _data(language: str) -> dict[str, Any]:
    own = FOLDER / f"{language}.toml"
    if own.exists():
        return tomllib.loads(own.read_text(encoding="utf-8"))
    return dict(_data("others").get(language, {}))


class Rules:
    """One language's rules. Page furniture and chatter are often English in any language."""

    def __init__(self, language: str) -> None:
        self.language = language
        own, english = _data(language), _data("en")
        self.bound, self.abbreviations, self.numbered, self.speech_verbs, self.names_with_marks = (
            frozenset(own.get(key, "").split())
            for key in ("bound", "abbreviations", "numbered", "speech_verbs", "names_with_marks")
        )
        self.also_words, self.dangling, self.lettered, self.heads, self.prefixes = (
            frozenset(own.get(key, "").split())
            for key in ("also_words", "dangling", "lettered", "heads", "prefixes")
        )
        self.shortened = self.bound | self.abbreviations | self.numbered
        self.particles = tuple(own.get("particles", "").split())
        self.stops: str = own.get("stops", "")
        self.has_ordinals: bool = own.get("ordinals", False)
        self.uses_library: bool = own.get("use_library", True)
        self.byline, self.in_names, self.stamps = (
            frozenset(f"{own.get(key, '')} {english[key]}".split())
            for key in ("byline", "in_names", "stamps")
        )
        self.credits, self.preamble, self.sign_off = (
            re.compile(
                "|".join({data[key]: 0 for data in (own, english) if key in data}), re.I | re.X
            )
            for key in ("credits", "preamble", "sign_off")
        )
        self.labels, self.furniture, self.notes = (
            re.compile(english[key], re.I | re.X) for key in ("labels", "furniture", "notes")
        )

    @cached_property
    def plain_endings(self) -> frozenset[str]:
        """Three small letters and a full stop, where no abbreviation ends so. Most sentences do."""
        endings = () if self.uses_library else map("".join, product(*[ascii_lowercase] * 3, "."))
        return frozenset(endings) - {f"{word[-3:].lower()}." for word in self.shortened}

    @cached_property
    def function_words(self) -> frozenset[str]:
        """The default stop list, whose words are the usual ones to open a sentence."""
        return frozenset(re.sub("#.*", "", stop_list(self.language)).split())

    @cached_property
    def calendar(self) -> frozenset[str]:
        """The names of months and days."""
        from babel import dates, localedata

        return frozenset(
            word
            for locale in {"en", *filter(localedata.exists, [self.language])}
            for names in (dates.get_month_names, dates.get_day_names)
            for width in ("wide", "abbreviated")
            for name in names(width, locale=locale).values()
            for word in re.findall(r"[^\W\d]+", name.lower())
        ) | {"sept"}


@cache
def of(language: str) -> Rules:
    """The rules of a language, which may be none but the general ones."""
    return Rules(language)
