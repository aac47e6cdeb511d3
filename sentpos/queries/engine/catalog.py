"""Find named queries, ours and the user's, and read their headers."""

import difflib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sentpos.errors import QueryError

FOLDER = Path(__file__).parents[1]
FILE_NAME = re.compile(r"(.+?)(?:\.v([0-9]{1,6}))?\.sql", re.I)
KINDS = {"policy": "policies", "analysis": "analyses", "aligner": "aligners"}
# A version that misleads loses its file and is listed here, with the one that replaces it.
WITHDRAWN = {f"{name}@1": f"{name}@2" for name in ("compare", "compare-curves", "plateau")}


@dataclass(frozen=True)
class Query:
    """One version of a named query."""

    name: str
    version: int
    text: str
    header: dict[str, str]
    is_ours: bool

    @property
    def label(self) -> str:
        """`name@version`."""
        return f"{self.name}@{self.version}"

    @property
    def kind(self) -> str:
        """policy, analysis or aligner."""
        return self.header.get("kind", "policy")

    @property
    def purpose(self) -> str:
        """What it measures."""
        return self.header.get("purpose", self.name)

    @property
    def unit(self) -> str:
        """The name of a policy's score, for an axis."""
        return self.header.get("unit") or self.header.get("purpose") or f"Score under {self.name}"

    @property
    def parameters(self) -> dict[str, object]:
        """The declared parameters and their defaults."""
        pairs = re.findall(r"(\w+)\s*=\s*([^,]*)", self.header.get("parameters", ""))
        return {name: parse_value(value) for name, value in pairs}


def parse_value(text: str) -> object:
    """A number if it looks like one, else text."""
    text = text.strip()
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", text):
        return int(text)
    return float(text) if re.fullmatch(r"-?[0-9]*\.[0-9]+", text) else text.strip("'")


def read(path: Path) -> Query:
    """Read a query file."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise QueryError(f"{path}: {error.strerror}.") from error
    if is_ours := path.parent.parent == FOLDER:
        text = data.decode()
    else:
        import ftfy

        text = ftfy.guess_bytes(data)[0]
    text = text.lstrip("\ufeff").replace("\r\n", "\n").strip()
    comments = re.match(r"(?:(?:--.*)?\n)*", text)
    lines = re.sub(r"\n--  +(?!\w+:)", " ", comments[0] if comments else "")
    header = {
        key.lower(): value.strip() for key, value in re.findall(r"(?m)^-- *(\w+):(.*)", lines)
    }
    name = FILE_NAME.fullmatch(path.name)
    query = Query(
        name[1] if name else path.name, int(name[2] or 1) if name else 1, text, header, is_ours
    )
    if query.kind not in KINDS:
        raise QueryError(f"{path}: the kind must be policy or analysis, not '{query.kind}'.")
    return query


@cache
def shipped(folder: str) -> tuple[Query, ...]:
    """The files of one of our folders."""
    return tuple(read(path) for path in sorted((FOLDER / folder).glob("*.sql")))


def built_in() -> list[Query]:
    """The named queries that ship with sentpos."""
    return [query for folder in KINDS.values() for query in shipped(folder)]


def axes() -> dict[str, Query]:
    """Each axis by its name."""
    return {axis.name: axis for axis in sorted(shipped("axes"), key=lambda axis: axis.name)}


def automatic_methods() -> list[str]:
    """The names under which `align` stores links."""
    return sorted({query.name for query in shipped("aligners") if "method" in query.header})


@dataclass(frozen=True)
class Catalog:
    """Our queries, and those in a folder of the user's."""

    folder: Path | None = None

    def all(self) -> list[Query]:
        """Every version of every query."""
        if self.folder and not self.folder.is_dir():
            raise QueryError(f"{self.folder}: no such folder of queries.")
        own = [read(path) for path in sorted(self.folder.glob("*.sql"))] if self.folder else []
        if clash := {query.name for query in own} & {query.name for query in built_in()}:
            raise QueryError(
                f"{self.folder} has a query named {min(clash)}, as sentpos has. Rename it."
            )
        return sorted(
            [*built_in(), *own], key=lambda q: ([*KINDS].index(q.kind), q.name, q.version)
        )

    def find(self, reference: str | Path) -> Query:
        """The query for `name` (the newest), `name@N` or a file's path."""
        if str(reference).lower().endswith(".sql"):
            return read(Path(reference))
        name, _, version = str(reference).partition("@")
        if successor := WITHDRAWN.get(label := f"{name}@{version.removeprefix('v')}"):
            raise QueryError(f"{label} was withdrawn, because it misled. Use {successor}.")
        queries = self.all()
        versions = [query for query in queries if query.name == name]
        if not versions:
            close = difflib.get_close_matches(name, {query.name for query in queries}, 1)
            hint = f"Did you mean {close[0]}? " if close else ""
            raise QueryError(f"unknown query '{name}'. {hint}`sentpos queries` lists them.")
        for query in reversed(versions):
            if version in {"", str(query.version), f"v{query.version}"}:
                return query
        raise QueryError(f"there is no {reference}, only {', '.join(q.label for q in versions)}.")
