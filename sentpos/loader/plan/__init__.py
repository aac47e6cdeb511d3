"""Decide what each file and field is, and say so. Every guess about a role is made here."""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate

from sentpos.output.formats import printable
from sentpos.progress import log

WIDTH = 300


@dataclass
class Plan:
    """What a command is about to read, as lines for its user."""

    roles: dict[str, dict[str, None]] = field(default_factory=dict)

    def say(self, role: str, *items: object) -> None:
        """Add files or fields to a role. Shards that agree are said once."""
        for item in items:
            self.roles.setdefault(role, {})[str(item)] = None

    def show(self, first: Iterable[tuple[str, object]] | None = None) -> None:
        """Note the plan on stderr. For a dry run, print it whole with the `first` record."""
        width = WIDTH if first is None else 100 * WIDTH
        lines = [_line(role, listed(items, width)) for role, items in self.roles.items()]
        if first is None:
            log.warning(printable("\n".join(["Reading plan:", *lines])))
        else:
            record = [_line(name, _clipped(value)) for name, value in first]
            print(printable("\n".join(["Reading plan:", *lines, "First record:", *record])))


def listed(items: Iterable[object], width: int = WIDTH) -> str:
    """Names, as many as fit in about this many characters."""
    names = [str(item)[:WIDTH] for item in items]
    most = max(bisect(list(accumulate(len(name) + 2 for name in names)), width), 1)
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def _line(name: str, text: str) -> str:
    return f"  {name:<10} {' '.join(text.split())}"


def _clipped(value: object) -> str:
    return str(value) if len(str(value)) <= 140 else f"{str(value)[:140]}…"
