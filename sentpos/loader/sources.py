"""What a user hands to a command: a file, a folder, a zip, or data in memory."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from sentpos.loader import files
from sentpos.loader.files import File
from sentpos.loader.formats import memory


class Source(NamedTuple):
    """The files under one name."""

    name: str
    path: Path | None
    files: list[File]

    @property
    def is_one_file(self) -> bool:
        """Whether the user named the file itself, and not something that holds it."""
        return len(self.files) == 1 and self.files[0].path == self.path


def find(source: Any, encoding: str | None) -> Source:
    """The files of a path, or the tables of anything else."""
    if not isinstance(source, str | os.PathLike):
        return Source(memory.NAME, None, memory.find(source))
    path = Path(source).expanduser()
    return Source(files.readable(path.resolve().name), path, files.find(path, encoding))
