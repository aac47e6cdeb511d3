"""Files in a folder, in a zip or on their own, as bytes or text."""

import codecs
import gzip
import io
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, takewhile
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

import chardet

from sentpos.digests import checksum, digest
from sentpos.errors import InputError

LONGEST_RECORD = 50_000_000  # characters in a line or record, or bytes in a file read whole
LARGEST_ARCHIVE = 100 * 10**9  # bytes, unpacked
ENCODING_WINDOW = 2**22  # bytes that the encoding is told from
# Litter, and our own outputs, which land in the corpus's folder after `sentpos study .`
NOT_DATA = re.compile(
    r"(^|/)(\.|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$|index\.html$|figure-\d-|[^/]*\.duckdb$)"
)
UTF_8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2,3}|([\x80-\xff])")


@dataclass(frozen=True)
class File:
    """One input file. `name` is its path inside the source that the user named."""

    name: str
    size: int
    open_raw: Callable[[], IO[bytes]]
    encoding: str | None = None
    path: Path | None = None  # unless it is in an archive
    crc: int | None = None  # as an archive lists it
    rows: Callable[[], Iterator[dict[str, Any]]] | None = None  # of data in memory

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
    def place(self) -> tuple[str, ...]:
        """The folders and the stem, which tell it from files of the same name."""
        return (*(self.path.resolve().parts[:-1] if self.path else self.parts[:-1]), self.stem)

    @cached_property
    def codec(self) -> str:
        """The encoding. UTF-8 with stray bytes is UTF-8, so that reading it stops at them."""
        if self.encoding:
            return self.encoding
        with self.open() as binary:
            found = chardet.detect(
                binary.read(ENCODING_WINDOW),
                encoding_era=chardet.EncodingEra.MODERN_WEB,
                max_bytes=ENCODING_WINDOW,
            )
            name = codecs.lookup(found["encoding"] or "ascii").name
            if name.startswith(("utf-16", "utf-32")):
                return name
            if name.startswith(("utf", "ascii")):
                return "utf-8"
            binary.seek(0)
            strays = Counter(
                bool(stray)
                for block in iter(partial(binary.read, 2**20), b"")
                for stray in UTF_8_LETTER.findall(block)
            )
        if strays[False] >= strays[True]:
            return "utf-8"
        return name if found["confidence"] > 0.1 else "cp1252"  # a few accents tell too little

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
            with self.open() as binary:
                lines = enumerate(io.TextIOWrapper(binary, self.codec, "replace"), 1)
                line = next((number for number, text in lines if "\ufffd" in text), 1)
            raise InputError(
                f"{self.name}, line {line}: a byte is not {self.codec}. Mend that line, or name "
                "the file's encoding with --encoding."
            ) from error
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError) as error:
            raise InputError(f"{self.name} is damaged or unreadable: {error}") from error

    @contextmanager
    def stream(self) -> Iterator[IO[str]]:
        """The text, with line ends as they are."""
        with self.open() as binary:
            text = io.TextIOWrapper(binary, self.codec, newline="")
            start = text.read(1000)
            if "\0\0" in start or start.count("\0") * 4 > len(start):
                raise InputError(f"{self.name} is not text, or needs --encoding.")
            text.seek(0)
            if start[:1] == "\ufeff":
                text.read(1)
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

    def text(self) -> str:
        """The whole text."""
        with self.stream() as stream:
            pieces = list(
                islice(iter(partial(stream.read, 2**16), ""), LONGEST_RECORD // 2**16 + 2)
            )
        if sum(map(len, pieces)) > LONGEST_RECORD:
            raise too_long(self.name)
        return "".join(pieces)


def readable(name: str) -> str:
    """A file name without the bytes that are no characters."""
    return name.encode("utf-8", "replace").decode()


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
                File(
                    readable(path.name),
                    path.stat().st_size,
                    partial(_read_binary, path),
                    encoding,
                    path,
                )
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
                yield File(
                    readable(prefix + name),
                    path.stat().st_size,
                    partial(_read_binary, path),
                    encoding,
                    path,
                )


def _members(path: Path, encoding: str | None) -> list[File]:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, UnicodeError, NotImplementedError) as error:
        raise InputError(f"{path} is truncated or is not a zip. Download it again.") from error
    names = {m: re.sub(r"^(\.?/)+", "", m.filename.replace("\\", "/")) for m in archive.infolist()}
    members = [m for m, name in names.items() if not m.is_dir() and not NOT_DATA.search(name)]
    if sum(member.file_size for member in members) > LARGEST_ARCHIVE:
        raise InputError(f"{path} unpacks past the limit of {LARGEST_ARCHIVE // 10**9} GB.")
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{path} is encrypted. Unpack it first.")
    return [
        File(names[m], m.file_size, partial(archive.open, m), encoding, None, m.CRC)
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
