"""Write files whole or not at all."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sentpos.errors import InputError
from sentpos.output import formats
from sentpos.queries.engine.result import Result
from sentpos.schema.connection import is_database

SUFFIXES = {".csv": "csv", ".tsv": "tsv", ".json": "json", ".jsonl": "jsonl"} | {
    ".md": "markdown",
    ".tex": "latex",
    ".txt": "table",
}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the path's place only if the block ends well."""
    draft = path.parent / f".{os.getpid()}.{path.name}"
    try:
        if path.is_file():
            if is_database(path):
                raise InputError(f"{path} is a database. Choose another file to write.")
        elif path.exists() and not path.is_dir():  # such as /dev/stdout
            yield path
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def write(path: Path, content: str | bytes) -> Path:
    """Write text or bytes."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def save(result: Result, path: Path, style: str | None) -> None:
    """Write rows, in the format that the extension names unless `style` does."""
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        data = io.BytesIO()  # polars would report a full disk as an error of its own
        result.frame().write_parquet(data, metadata={"sentpos_signature": str(result.signature)})
        write(path, data.getvalue())
    elif style or suffix in SUFFIXES:
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            formats.write(result, file, style or SUFFIXES[suffix])
    else:
        raise InputError(
            f"{path}: end the name in .parquet, {', '.join(SUFFIXES)}, or pass --format."
        )
