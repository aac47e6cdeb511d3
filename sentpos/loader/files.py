"""Files in a folder, in a zip or on their own, as bytes or text."""

import codecs
import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import IO, cast

from sentpos.digests import checksum, digest
from sentpos.errors import InputError

LONGEST_RECORD = 50_000_000  # characters in a line or record, or bytes in a file read whole
LARGEST_ARCHIVE = 100 * 10**9  # bytes, unpacked
ENCODING_SAMPLE = 2**22  # bytes
# Litter, and our own outputs, which land in the corpus's folder after `sentpos study .`
NOT_DATA = re.compile(
    r"(^|/)(\.|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$|index\.html$|figure-\d-|[^/]*\.duckdb$)"
)
NOTES = re.compile(r"(readme|licen[cs]e|copying|citation|changelog)\b", re.I)


@dataclass(frozen=True)
class File:
    """One input file. `name` is its path inside the source that the user named."""

    name: str
    size: int
    open_raw: Callable[[], IO[bytes]]
    encoding: str | None = None
    path: Path | None = None  # unless it is in an archive
    crc: int | None = None  # as an archive lists it

    @cached_property
    def checksum(self) -> int:
        """The CRC of the bytes."""
        if self.crc is not None:
            return self.crc
        with self._errors(), self.open_raw() as raw:
            return checksum(raw)

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """The folders and the file name, without any `.gz`."""
        return tuple(re.sub(r"(?i)\.gz$", "", self.name).split("/"))

    @property
    def suffix(self) -> str:
        """The lower-cased extension."""
        return PurePosixPath(self.parts[-1]).suffix.lower()

    @property
    def stem(self) -> str:
        """The file name without its extension."""
        return PurePosixPath(self.parts[-1]).stem

    @property
    def is_notes(self) -> bool:
        """Whether this is a README, a licence or the like."""
        return NOTES.match(self.parts[-1]) is not None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, unzipped."""
        with self._errors(), self.open_raw() as raw:
            zipped = self.name.lower().endswith(".gz")
            yield cast("IO[bytes]", gzip.GzipFile(fileobj=raw)) if zipped else raw

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            raise InputError(f"{self.name}: {error}. Name its encoding with --encoding.") from error
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError) as error:
            raise InputError(f"{self.name} is damaged or unreadable: {error}") from error

    @contextmanager
    def stream(self) -> Iterator[IO[str]]:
        """The text, with line ends as they are."""
        with self.open() as binary:
            head = binary.read(ENCODING_SAMPLE)
            if len(head) == ENCODING_SAMPLE:  # end on a whole character, in UTF-16 too
                head = head[: max(head.rfind(b" "), head.rfind(b"\n")) + 1]
                head += b"\0" * (len(head) % 2)
            encoding = self._decode(head)[1]
        with self.open() as binary:
            text = io.TextIOWrapper(binary, encoding, newline="")
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text

    def lines(self) -> Iterator[str]:
        """The lines, with their ends."""
        with self.stream() as stream:
            for number, line in enumerate(iter(partial(stream.readline, LONGEST_RECORD), ""), 1):
                if len(line) == LONGEST_RECORD:
                    raise too_long(f"{self.name}, line {number}")
                yield line

    def data(self) -> bytes:
        """All the bytes."""
        with self.open() as binary:
            data = bytearray()
            while block := binary.read(2**16):
                data += block
                if len(data) >= LONGEST_RECORD:
                    raise too_long(self.name)
            return bytes(data)

    def text(self, telling: re.Pattern[bytes] | None = None) -> str:
        """The whole text. In a large file, `telling` matches the parts that show its encoding."""
        data = self.data()
        with self._errors():
            if telling is None:
                return self._decode(data)[0].lstrip("\ufeff")
            return data.decode(self._decode(b"".join(telling.findall(data)))[1])

    def _decode(self, data: bytes) -> tuple[str, str]:
        import ftfy

        text, encoding = (
            (data.decode(self.encoding), self.encoding) if self.encoding else ftfy.guess_bytes(data)
        )
        if "\0\0" in text[:1000] or text[:1000].count("\0") * 4 > len(text[:1000]):
            raise InputError(f"{self.name} is not text, or is UTF-16 without a mark (--encoding).")
        return text, encoding


def _read_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def too_long(place: str) -> InputError:
    """The error for a record past the limit."""
    return InputError(f"{place}: the record is past the limit of {LONGEST_RECORD:,} characters.")


def find(source: str | Path, encoding: str | None = None) -> list[File]:
    """The files of a folder or zip in natural order, or the one file named."""
    path = Path(source).expanduser()
    try:
        codecs.lookup(encoding or "utf-8")
        if path.is_dir():
            files = list(_walk(path, encoding))
        elif path.suffix.lower() == ".zip" and path.is_file():
            files = _members(path, encoding)
        elif path.is_file():
            return [
                File(path.name, path.stat().st_size, partial(_read_binary, path), encoding, path)
            ]
        else:
            raise InputError(f"{source}: no such file or folder.")
    except (LookupError, OSError) as error:
        raise InputError(f"{source}: {error}") from error
    return sorted(files, key=lambda file: natural(file.name))


def natural(name: str) -> list[str | int]:
    """A sort key that puts doc2 before doc10."""
    parts = re.split(r"([0-9]{1,40})", name.lower())
    return [*(int(part) if index % 2 else part for index, part in enumerate(parts)), 0, name]


def _walk(root: Path, encoding: str | None) -> Iterator[File]:
    for folder, subfolders, names in os.walk(root, followlinks=True):
        here = Path(folder)
        subfolders[:] = [
            name
            for name in subfolders
            if not NOT_DATA.match(f"{name}/")
            and not here.resolve().is_relative_to((here / name).resolve())
        ]
        prefix = here.relative_to(root).as_posix() + "/" if here != root else ""
        for name in names:
            path = here / name
            if not NOT_DATA.match(name) and path.is_file():
                readable = (prefix + name).encode("utf-8", "replace").decode()
                yield File(
                    readable, path.stat().st_size, partial(_read_binary, path), encoding, path
                )


def _members(path: Path, encoding: str | None) -> list[File]:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, UnicodeError, NotImplementedError) as error:
        raise InputError(f"{path} is truncated or is not a zip. Download it again.") from error
    members = [m for m in archive.infolist() if not m.is_dir() and not NOT_DATA.search(m.filename)]
    if sum(member.file_size for member in members) > LARGEST_ARCHIVE:
        raise InputError(f"{path} unpacks past the limit of {LARGEST_ARCHIVE // 10**9} GB.")
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{path} is encrypted. Unpack it first.")
    return [
        File(
            m.filename.replace("\\", "/"),
            m.file_size,
            partial(archive.open, m),
            encoding,
            None,
            m.CRC,
        )
        for m in members
    ]


def fingerprint(files: Sequence[File]) -> str:
    """A hash of the files, in any order, that is the same for a zip and its unpacked folder."""
    depth = 2 if len(files) > 1 else 0
    return digest(sorted((file.parts[-depth:], file.size, file.checksum) for file in files))


def shared_depth(files: Sequence[File]) -> int:
    """How many of their first folders all these files have in common."""
    levels = zip(*(file.parts[:-1] for file in files), strict=False)
    return sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))


def layout(files: Sequence[File]) -> str:
    """A hash of the files with their order and their places below the folder that they share."""
    shared = shared_depth(files)
    return digest([(file.parts[shared:], file.size, file.checksum) for file in files])
