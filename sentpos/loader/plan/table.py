"""A table's first records, from which the roles of its fields are worked out."""

import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import islice
from statistics import median
from typing import Any

from sentpos.errors import InputError
from sentpos.loader import names
from sentpos.loader.columns import as_text
from sentpos.loader.files import File
from sentpos.loader.formats import tables
from sentpos.loader.formats.paths import Field, as_items, field_name, leaves, unpack
from sentpos.loader.formats.values import Lists
from sentpos.loader.plan import Plan, listed
from sentpos.loader.records import Issues
from sentpos.text import sentences

SAMPLE = 100  # records
SHORTEST_TEXT = 20  # characters; what is shorter is a label or a number
USUAL = {name for tiers in (names.CLUSTER, names.SYSTEM) for tier in tiers for name in tier}
USUAL |= names.SOURCES | names.SUMMARIES | {*names.IDS}
TOKEN = re.compile(r"(?!.*\w\w[.!?。！？]$)\S{1,30}")


class NoUsualFieldError(InputError):
    """A table has no field that could play a role."""


class Table:
    """A file of records. Its header is the row with most usual names and names of `flags`."""

    def __init__(self, file: File, flags: Iterable[str | None] = ()) -> None:
        self.file = file
        given = [flag for flag in flags if flag]
        self._wanted = USUAL | {*map(field_name, given), *(Field.parse(g).root for g in given)}
        self.sample = [row for _, row in islice(self.rows(Issues()), SAMPLE)]
        if not self.sample:
            raise NoUsualFieldError(f"{file.name} has no records.")
        self.names = dict.fromkeys(name for row in self.sample for name in row)

    def watched(self, issues: Issues, systems: Iterable[Field] = ()) -> tables.Rows:
        """Every row, with an eye on fields that the plan would have used if the sample had them."""
        blank = [field for field in systems if not any(map(_is_filled, self.values(field)))]
        known, roots = set(self.names), {field.root for field in blank}
        for line, row in self.rows(issues):
            for field in () if roots.isdisjoint(row) else blank:
                if _is_filled(field.get(row)):
                    raise InputError(
                        f"{self.file.name}, line {line}: {field} is first given here. Pass "
                        f"--system-field {shlex.quote(str(field))} for a set of each value, or "
                        "--system-field none for one set."
                    )
            if not known.issuperset(row):
                for name in sorted(row.keys() - known):
                    if name in USUAL or names.OUTPUT.fullmatch(name):
                        detail = f"{name} is first given here, after the plan; kept as a column"
                        issues.add(self.file.name, line, "late-field", detail)
                known.update(row)
            yield line, row

    def is_same_for(self, field: Field, *keys: Field) -> bool | None:
        """Whether rows that agree in `keys` agree in a field too. None if no two rows do."""
        first: dict[int, int] = {}
        repeats = 0
        for _, row in self.rows(Issues()):
            own, value = hash(str([key.get(row) for key in keys])), hash(str(field.get(row)))
            repeats += own in first
            if first.setdefault(own, value) != value:
                return False
            if repeats == SAMPLE:
                break
        return True if repeats else None

    def rows(self, issues: Issues) -> tables.Rows:
        """Every row, from the start."""
        return tables.read(self.file, self._wanted, issues)

    def values(self, field: Field) -> list[Any]:
        """A field's values in the sample."""
        return [field.get(row) for row in self.sample]

    def keys(self, field: Field) -> list[str]:
        """The fields of the objects that a field holds."""
        items = (item for value in self.values(field) for item in as_items(value) or [value])
        keys = (key for item in items if isinstance(item, dict) for key in item)
        return list(dict.fromkeys(field_name(str(key)) for key in keys))

    def length(self, field: Field) -> float:
        """How many characters of text a field usually holds where it holds any."""
        sizes = (sum(len(text) for _, text in leaves(value, "")) for value in self.values(field))
        return median([size for size in sizes if size] or [0])

    def is_prose(self, name: str) -> bool:
        """Whether a field holds running text, and not ids, labels or numbers."""
        return any(Field.parse(path).root == name for path in self.prose)

    @cached_property
    def prose(self) -> dict[str, int]:
        """Each path that holds running text, with its usual length in words."""
        texts: dict[str, list[str]] = defaultdict(list)
        for row in self.sample[:20]:
            for name, value in row.items():
                for path, text in leaves(unpack(value), name):
                    texts[path] += [text] if text.strip() else []
        return {
            path: round(median(len(text.split()) for text in found))
            for path, found in texts.items()
            if found and 2 * sum(map(_is_prose, found)) >= len(found)
        }

    def find(self, path: str) -> Field | None:
        """The field that a name or path reaches, if any."""
        if field_name(path) in self.names and not path.endswith("]"):
            return Field(field_name(path))
        field = Field.parse(path)
        return field if any(map(_is_filled, self.values(field))) else None

    def named(self, path: str, flag: str) -> Field:
        """The field that the user named. If it only comes later, those records join the sample."""
        if field := self.find(path):
            return field
        field = Field.parse(path)
        later = (row for _, row in self.rows(Issues()) if _is_filled(field.get(row)))
        if found := list(islice(later, SAMPLE)):
            self.sample += found
            self.names |= dict.fromkeys(name for row in found for name in row)
            return field
        raise InputError(f"{self.file.name} has no field {path}. {self.offer(flag)}")

    def usual(self, tiers: names.Tiers, flag: str = "", but: Collection[str] = ()) -> Field | None:
        """The field with a usual name. If a `flag` can choose, two of one tier are refused."""
        for tier in tiers:
            if found := [name for name in tier if name in self.names and name not in but]:
                if len(found) > 1 and flag:
                    raise self.doubt(found, flag)
                return Field(found[0])
        return None

    def doubt(self, readings: Collection[object], flag: str, both: str = "") -> InputError:
        """The error for fields that could each play one role."""
        first, second, *_ = readings
        flags = " or ".join(f"{flag} {shlex.quote(str(one))}" for one in readings)
        return InputError(f"{self.file.name} has both {first} and {second}. Pass {flags}{both}.")

    def lack(self, flag: str) -> InputError:
        """The error for a role that no field's name suggests."""
        role = flag[2:].replace("-", " ")
        return NoUsualFieldError(f"{self.file.name} has no usual {role}. {self.offer(flag)}")

    def offer(self, flag: str) -> str:
        """What there is to choose from."""
        paths = sorted(self.prose.items(), key=lambda item: -item[1])
        texts = listed(
            (f"{shlex.quote(p.removesuffix('[]'))} ({n:,} words)" for p, n in paths), 1000
        )
        offer = f"Its fields are: {listed(self.names, 800)}. Name one with {flag}."
        return offer + f"\nThese hold text: {texts}." * bool(texts)

    def system(self, tiers: names.Tiers) -> Field | None:
        """The field that names summary sets. A system prompt or a system's summary does not."""
        unfit = [name for tier in tiers for name in tier if not self._holds_names(Field(name))]
        return self.usual(tiers, "--system-field", unfit)

    def inner(self, field: Field, name: str) -> Field | None:
        """A field of the objects that hold a field's summaries, or that its path leads through."""
        outer = field.steps[:-1] if field.steps and field.steps[-1] == field.names[-1] else None
        for steps in (field.steps, outer):
            if steps is not None:
                is_list = any(isinstance(v, list) for v in self.values(Field(field.root, steps)))
                each = (None,) if is_list and None not in steps else ()
                found = Field(field.root, (*steps, *each, field_name(name)))
                if self._holds_names(found):
                    return found
        return None

    def _holds_names(self, field: Field) -> bool:
        values = list(filter(_is_filled, self.values(field)))
        if not values or names.OUTPUT.fullmatch(field.names[-1]):
            return False
        texts = [text for value in values for _, text in leaves(value, "")]
        return median([len(text.split()) for text in texts] or [0]) <= 5

    def text_lists(self, field: Field, given: str | None) -> Lists:
        """Whether lists of source text are a document's sentences or paragraphs, or documents."""
        tokens = given == "tokens" or self._has_token_lists(field)
        if given and given != "tokens":
            return Lists(given, tokens)
        for name in reversed(field.names):
            for meaning, usual in names.TEXT_LISTS.items():
                if name.split("_")[-1] in usual.split():
                    if name == "dialogue" and not self._has_turns(field):
                        continue
                    return Lists(meaning, tokens)
        if self._has_turns(field) or self._has_sections(field):
            return Lists("paragraphs", tokens)
        if not tokens and self._share_of_passages(field) > 0.2:
            raise InputError(
                f"{self.file.name}: the lists in {field} could be documents, paragraphs or "
                "sentences. Pass --text-list documents, --text-list paragraphs or --text-list "
                "sentences."
            )
        return Lists("unsaid", tokens)  # strings are sentences; lists and objects are documents

    def summary_lists(self, field: Field, given: str | None, plan: Plan) -> Lists:
        """Whether a list of summary text is several summaries or one summary's sentences."""
        tokens = given == "tokens" or self._has_token_lists(field)
        if tokens and given in {None, "tokens"}:
            return Lists("sentences", tokens)
        if given or names.SENTENCE_LISTS & {*field.names}:
            return Lists(given or "sentences", tokens)
        several = (
            names.SEVERAL_SUMMARIES.fullmatch(field.names[-1])
            or (None in field.steps[:-1] and "sent" not in str(field))
            or self._share_of_passages(field) > 0.5
        )
        meaning, other = ("summaries", "sentences") if several else ("sentences", "summaries")
        if any(isinstance(value, list) and len(value) > 1 for value in self.values(field)):
            plan.say("lists", f"{field} holds {meaning} (else pass --summary-list {other})")
        return Lists(meaning)

    def _has_turns(self, field: Field) -> bool:
        paths = {path for value in self.values(field)[:5] for path, _ in leaves(value, "")}
        return bool({"[].speaker", ".speaker[]", "[].role"} & paths)

    def _has_sections(self, field: Field) -> bool:
        marks = {"subsections", "sub_sections", "section_title", "section", "heading"}
        return not marks.isdisjoint(self.keys(field))

    def _has_token_lists(self, field: Field) -> bool:
        found = [leaf for value in self.values(field)[:20] for leaf in leaves(value, "")]
        tokens = sum(path.endswith("[][]") and bool(TOKEN.fullmatch(text)) for path, text in found)
        return len(found) > 1 and tokens > 0.85 * len(found)

    def _share_of_passages(self, field: Field) -> float:
        """The share of list items that hold several sentences."""
        lists = [value for value in self.values(field) if isinstance(value, list)]
        items = [item[:2000] for items in lists for item in items[:25] if isinstance(item, str)]
        return sum(
            sum(" " in one or not one.isascii() for one in sentences.split(item, "en").texts) > 1
            for item in items
        ) / (len(items) or 1)


def _is_filled(value: Any) -> bool:
    return any(map(as_text, value if isinstance(value, list) else [value]))


def _is_prose(text: str) -> bool:
    letters = sum(map(str.isalpha, text[:200]))
    is_spaced = text.strip().count(" ") >= 2 and letters * 2 > len(text[:200])
    return is_spaced or (not text.isascii() and letters >= SHORTEST_TEXT // 2)
