"""Short, stable hashes for signatures."""

import hashlib
import zlib
from functools import cache
from pathlib import Path
from typing import IO

PACKAGE = Path(__file__).parent
DECISIVE = {".py", ".sql", ".toml", ".txt", ".json"}


def digest(*parts: object) -> str:
    """A hash of values."""
    return hashlib.sha256(repr(parts).encode("utf-8", "replace")).hexdigest()[:12]


def checksum(file: IO[bytes]) -> int:
    """The CRC that a zip would hold for these bytes."""
    value = 0
    while block := file.read(2**20):
        value = zlib.crc32(block, value)
    return value


@cache
def build() -> str:
    """A hash of the package itself, which changes between commits that share a version number."""
    files = (path for path in PACKAGE.rglob("*") if path.suffix in DECISIVE)
    return digest(sorted(zlib.crc32(path.read_bytes().replace(b"\r", b"")) for path in files))
