"""Find where sentences start within a paragraph."""

import re
from functools import cached_property, lru_cache

import sentencex

from sentpos.text.markup import GAP
from sentpos.text.rules import Rules

# These end a sentence even with no space after them.
FIRM_STOPS = "。！？｡।॥۔؟։።፧။។៕།"
CLOSERS = f"\"'”’»«›‹“‘」』)]}}）*_{GAP}"
OPENERS = f"\"'“‘«‹„‚`([{{¿¡*_{GAP}"
# Most stops stand plainly between two sentences, and set the group. Those inside a word or a
# number, as in "U.S", are passed over. One just before a closing bracket is not plain.
MARKS = re.compile(
    r"""\.(?:(["”’']? +)(?=["“‘']?[A-Z])(?!(?=[^)]{0,40}+\))[^()]*+\))"""
    r"|(?![a-z,]|[A-Z]\.|(?<=\d\.)\d|[\"”’)]*$)\.*(?: \.(?= |$))*)"
)
FIRM_MARKS = re.compile(f"[.{FIRM_STOPS}]+")
# Citation marks and footnote numbers belong to the sentence before them.
CITATIONS = re.compile(
    rf"(?:[ {GAP}]*\[(?:[\d,;–\- ]{{1,20}}|[a-z]|(?:note|nb) \d+|[a-z ]{{4,20}} needed)\](?::\d+)?"
    rf"|[¹²³⁰⁴-⁹†‡]+)+{GAP}*"
)
FOOTNOTE = re.compile(r"( ?)\d{1,3}(?:[,–-]\d{1,3})*(?: +(?=\D)|$)")
LOOSE_CLOSERS = re.compile(r"(?: +(?:''|[”’»)]|(?i:-r[rsc]b-))(?= |$))+")
NEXT_WORD = re.compile(rf"[\s—–{re.escape(OPENERS)}]*(\w*)(\.?)")
ASIDE_END = re.compile(r"[^()]{0,40}[^().!?\"”]\)")  # as in "(Lee et al. 2010)"
SPEAKER = re.compile(r"\s*(?:[A-Z][\w.’'-]* ){1,3}(\w+)(?:[.,;:]| (?!that\b)[a-z]|$)")
DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}")  # U.S, a.m, Ph.D
LETTER, WORD_CHARACTER = re.compile(r"[^\W\d_]"), re.compile(r"[^\W_]")
SMALL_START, CAPITAL_START = re.compile(r"\. +[a-zß-ÿа-я]"), re.compile(r"[.!?] +\W?[A-ZÀ-ÞА-Я]")
SMALL_AFTER_WORD = re.compile(r"\.(?<=\w{3}\.) +[a-zß-ÿа-я]")
HEAD = re.compile(r"\W*(\w+)\.? ")  # all that stands before a number
NEAR = 200  # characters that a rule looks past a mark, which keeps the time linear
NUMBER = re.compile(r"[$£€]?[\d,]+%?")
WORD_PARTS = re.compile(r"[-—–()/]")


class Boundaries:
    """A text, and what the rules make of each end mark in one of its lines."""

    def __init__(self, text: str, rules: Rules) -> None:
        self.text, self.rules, self.line = text, rules, ""
        self._firm = "" if text.isascii() else "".join(filter(text.__contains__, FIRM_STOPS))
        # As full stops, end marks are found six times as fast as by a class.
        self._dotted = text
        for stop in f"?!…{rules.stops}":
            self._dotted = self._dotted.replace(stop, ".")

    @cached_property
    def _is_cased(self) -> bool:
        """Whether the text starts its sentences with capitals, as far as it shows."""
        text = self.text[:3000]
        if capitals := len(CAPITAL_START.findall(text)):
            return capitals > len(SMALL_AFTER_WORD.findall(text))
        return not SMALL_START.search(text) and not text.islower()

    def starts(self, line: str, offset: int) -> list[int]:
        """Where the sentences of the line at `offset` start in it. Cutting it loses nothing."""
        self.line, cuts, rules, endings = line, [0], self.rules, self.rules.plain_endings
        dotted = self._dotted[offset : offset + len(line)]
        is_firm = self._firm and any(map(dotted.__contains__, self._firm))
        for mark in (FIRM_MARKS if is_firm else MARKS).finditer(dotted):
            at, end = mark.span()
            if mark.lastindex and line[at - 3 : at + 1] in endings:
                cuts.append(end)
                continue
            word = line[at - 40 if at > 40 else 0 : at].rpartition(" ")[2]
            is_usual = mark.lastindex and (line[at] == "." or line[at : at + 2] == "? ")
            if is_usual and (_is_plain(word, rules) if word else self._is_break(at)):
                cuts.append(end)
                continue
            cut = at >= cuts[-1] and self._cut(word, at, at + 1 if mark.lastindex else end)
            has_letter = cut and LETTER.search(line, max(cuts[-1], cut - NEAR), cut)
            if cut and has_letter and WORD_CHARACTER.search(line, cut, cut + NEAR):
                cuts.append(cut)
        return cuts

    def _is_break(self, at: int) -> bool:
        """Whether a full stop after a space plainly ends a sentence."""
        word = self._word_before(at)
        return word not in self.rules.dangling and _is_plain(word, self.rules)

    def _word_before(self, at: int) -> str:
        return self.line[max(at - 40, 0) : max(at, 0)].rstrip().rpartition(" ")[2]

    def _cut(self, word: str, at: int, end: int) -> int | None:
        """Where the next sentence starts, if the marks from `at` to `end` close one."""
        line, rules, marks = self.line, self.rules, self.line[at:end]
        start, is_quoted = end + 1, False
        if not (line[end:start] == " " and line[start : start + 1].isalpha()):
            closed = self._past_closers(end)
            is_quoted = bool(line[end:closed].strip(f"*_)]{GAP}"))
            after = self._past_notes(word, closed)
            start = after + len(near := line[after : after + NEAR]) - len(near.lstrip())
        found = NEXT_WORD.match(line, start)
        following = found[1] if found else ""
        if is_quoted and rules.particles and self._has_particle(start, following):
            return None
        if line[start : start + 1] in ",;:.!?":
            return None
        if marks[-1] in FIRM_STOPS:
            return start
        if not line[start - 1].isspace() and not self._is_glued(word, following):
            return None
        before = line[at - 60 if at > 60 else 0 : at]
        if "(" in before and before.rfind("(") > before.rfind(")") and ASIDE_END.match(line, end):
            return None
        word = word.replace(GAP, "").lstrip(OPENERS)
        if marks == "." and not (is_quoted and following[:1].isupper()):
            # The next word is an initial, not the article, in "J. A. Lee".
            is_opener = following[:1].isupper() and following.lower() in rules.function_words
            is_opener &= not (found and found[2] and len(following) == 1)
            if not self._full_stop_ends(word, at, following, is_opener=is_opener):
                return None
        elif word + marks in rules.names_with_marks and not is_quoted:
            return None
        if following[:1].islower() and not any(map(str.isupper, following)) and following.isalpha():
            is_remark = marks == "." and line[start] == "("
            return (
                start
                if is_remark or self._opens_in_lower_case(word, marks, is_quoted=is_quoted)
                else None
            )
        speaker = is_quoted and marks[-1] in "?!" and SPEAKER.match(line, start)
        return None if speaker and speaker[1] in rules.speech_verbs else start

    def _past_closers(self, end: int) -> int:
        line, after = self.line, end
        while after < len(line) and line[after] in CLOSERS:
            after += 1
        if after > end and line[after : after + 1].isalnum() and line[after - 1] in "“‘«":
            after -= 1  # it opens the next sentence
        loose = LOOSE_CLOSERS.match(line, after)
        return loose.end() if loose else after

    def _past_notes(self, word: str, end: int) -> int:
        if cited := CITATIONS.match(self.line, end):
            return cited.end()
        number = FOOTNOTE.match(self.line, end)
        if not number or word[-1:].isdigit():
            return end
        is_word = word.endswith(")") or _is_plain(word, self.rules)
        return self._past_number(number, end) if is_word else end

    def _past_number(self, number: re.Match[str], end: int) -> int:
        """A number after a space is a footnote's only if what follows could not go with it."""
        found = NEXT_WORD.match(self.line, number.end())
        following = found[1] if found else ""
        is_opener = following[:1].isupper() and (
            not number[1] or following.lower() in self.rules.function_words
        )
        return number.end() if is_opener or number.end() == len(self.line) else end

    def _has_particle(self, start: int, following: str) -> bool:
        is_spaced = self.line[start - 1].isspace()
        particles = self.rules.particles
        return following in particles if is_spaced else following.startswith(particles)

    def _is_glued(self, word: str, following: str) -> bool:
        """Whether a space was lost, as in "last season.The club"."""
        is_name = re.search(r"[/@\\_]|[^\W\d]\.", word)
        ends_well = word[-2:].islower() or word[-1:] in CLOSERS + "%" or word[-2:].isdigit()
        ends_well &= len(following) > 1 or (following.lower() in {"i", "a", "o"} and len(word) > 2)
        ends_well |= (
            len(word) > 1
            and (len(following) > 3 or following.lower() in self.rules.function_words)
            and word.isupper()
        )
        is_capital = following.istitle() or (
            following.isupper() and word.islower() and len(word) > 4
        )
        return bool(word) and ends_well and not is_name and is_capital and following.isalpha()

    def _full_stop_ends(self, word: str, at: int, following: str, *, is_opener: bool) -> bool:
        rules = self.rules
        if not word:  # tokenized text, or a stop that only marks where the page broke its line
            word = self._word_before(at)
            if word.endswith(",") or word in rules.dangling:
                return not re.search(r"[a-z]{2}\. +[A-Z]", self.text[:3000])
            if word.capitalize() not in rules.bound:
                return True
        last = WORD_PARTS.split(word)[-1]
        title = last.capitalize()
        is_known = title != last and (title in rules.bound or title in rules.abbreviations)
        forms = (
            {last, title}
            if is_known and ((len(last) > 2 and last.isupper()) or not self._is_cased)
            else {last}
        )
        if forms & rules.bound or (forms & rules.numbered and not following.isalpha()):
            return False
        if len(last) == 1 and self._word_before(at - 2).lower() in rules.lettered:
            return True
        if last.isdecimal():
            before = self.line[max(at - 30, 0) : at - len(last)]
            head = HEAD.fullmatch(before)
            if (head and head[1].lower() in rules.heads) or (last == "1" and before[-2:] == ": "):
                return False
            return is_opener or not (rules.has_ordinals and len(last) < 4)
        is_abbreviation = (
            (len(last) == 1 and last.isalpha() and (last.isupper() or last.islower()))
            or DOTTED.fullmatch(last)
            or last in rules.abbreviations
            or (
                len(forms) > 1
                and forms & rules.abbreviations
                and last.lower() not in rules.also_words
            )
            or (rules.uses_library and _library_knows(last, rules))
        )
        return is_opener or not is_abbreviation

    def _opens_in_lower_case(self, word: str, marks: str, *, is_quoted: bool) -> bool:
        if marks[:2] in {"..", "…", ". "} or (is_quoted and marks != "."):
            return False
        if not self._is_cased:
            return True
        return (
            marks == "." and not is_quoted and len(word) > 4 and word.isalpha() and word.islower()
        )


def _is_plain(word: str, rules: Rules) -> bool:
    """Whether a word before a full stop is surely no abbreviation."""
    if not word.isalpha():
        word = WORD_PARTS.split(word.strip(CLOSERS + OPENERS))[-1]
        word = word.removesuffix("'s").removesuffix("’s")
        if not word.isalpha():  # a short number may be a list's
            return bool(NUMBER.fullmatch(word)) and len(word) > 2 and not rules.has_ordinals
    return (
        (len(word) > 4 or (len(word) > 1 and not word.isupper()))
        and word not in rules.shortened
        and word.capitalize() not in rules.bound
        and not (rules.uses_library and _library_knows(word, rules))
    )


@lru_cache(maxsize=2**16)
def _library_knows(word: str, rules: Rules) -> bool:
    """sentencex has abbreviations for most languages, and shows them by not splitting."""
    probe = f"Xxxx yyyy {word}. Zzzz wwww."
    return word.isalpha() and len(sentencex.segment(rules.language, probe)) < 2
