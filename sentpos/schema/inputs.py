"""Remember what a database was made from, so that no command overwrites it."""

from collections.abc import Iterable
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sentpos.digests import checksum, digest
from sentpos.errors import InputError

# Everything that sentpos creates has a comment, so an object without one is the user's.
ADDITIONS = """
select 1 from _store.inputs where is_addition
union all select 1 from _store.orders
union all select 1 from _store.audit_sample
union all select 1 from duckdb_tables() where comment is null and not temporary
union all select 1 from duckdb_views() where comment is null and not internal and not temporary
"""


def row(path: Path, crc: int | None, *, is_addition: bool) -> dict[str, object]:
    """The row of `_store.inputs` for a file or folder."""
    real = path.resolve()
    return {
        "is_addition": is_addition,
        "name": real.name.encode("utf-8", "replace").decode(),
        "size": None if crc is None else real.stat().st_size,
        "checksum": crc,
        "place": digest(str(real)),
        "folder": digest(str(real if real.is_dir() else real.parent)),
    }


def has_additions(connection: Connection) -> bool:
    """Whether the database holds anything that loading and aligning again would not bring back."""
    return bool(connection.execute(ADDITIONS).fetchall())


def protect(connection: Connection, paths: Iterable[Path]) -> None:
    """Refuse to write over an input, even a moved or edited one, or into the corpus's folder."""
    for path in paths:
        if path.is_dir() and _is_corpus_folder(connection, path):
            raise InputError(f"the corpus was loaded from '{path}'. Choose another folder.")
        if path.is_file() and _is_input(connection, path):
            raise InputError(f"the database was made from {path}. Choose another file to write.")


def _is_corpus_folder(connection: Connection, path: Path) -> bool:
    query = "from _store.inputs where not is_addition and coalesce(folder = $folder, name = $name)"
    facts = row(path, None, is_addition=False)
    return bool(connection.execute(query, {n: facts[n] for n in ("folder", "name")}).fetchone())


def _is_input(connection: Connection, path: Path) -> bool:
    facts = row(path, 0, is_addition=False)
    found = connection.execute(
        "select place is null or place = $place, checksum from _store.inputs where place = $place "
        "or (lower(name) = lower($name) and (place is null or size = $size))",
        {name: facts[name] for name in ("place", "name", "size")},
    ).fetchall()
    if not found or any(is_same for is_same, _ in found):
        return bool(found)
    with path.open("rb") as file:
        return checksum(file) in {crc for _, crc in found}
