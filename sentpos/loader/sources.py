"""Recognize what the user pointed at, and choose its reader."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from sentpos.errors import InputError
from sentpos.loader import files as file_system
from sentpos.loader.cstnews.corpus import CLUSTER, CSTNews
from sentpos.loader.files import File
from sentpos.loader.formats import conllu, fields, folders, lines, stories, tables
from sentpos.loader.formats.conventions import words_of
from sentpos.loader.options import LoadOptions
from sentpos.loader.records import REFERENCE, Cluster, Document, Issues

FORMATS = "CSTNews, JSON, JSON Lines, CSV, TSV, xlsx, Parquet, CoNLL-U, .story or text files"


@dataclass
class Reading:
    """A corpus's clusters, and what is to be added once they are stored."""

    clusters: Iterator[Cluster]
    link_files: list[File] = field(default_factory=list)
    cstnews: CSTNews | None = None


@dataclass
class Sources:
    """The files under the paths that the user named."""

    paths: Sequence[str | Path]
    options: LoadOptions

    def __post_init__(self) -> None:
        if not self.paths:
            raise InputError("name a corpus to load.")
        self.files: list[File] = []
        self._named: list[File] = []
        self._inside: list[tuple[str | Path, list[File]]] = []
        for path in self.paths:
            files = file_system.find(path, self.options.encoding)
            if files and files[0].path == Path(path).expanduser():
                self._named += files
            else:
                self._inside.append((path, files))
            # One cluster's folder of CSTNews is known by its own name.
            if len(files) > 1 and CLUSTER.match(name := Path(path).resolve().name):
                files = [replace(file, name=f"{name}/{file.name}") for file in files]
            self.files += files

    def read(self, issues: Issues) -> Reading:
        """Choose readers. Nothing is read until the clusters are."""
        if cstnews := CSTNews.find(self.files, self.options, issues):
            return Reading(cstnews.clusters(), cstnews=cstnews)
        reading = Reading(iter(()))
        parts = [self._folder(path, files, reading, issues) for path, files in self._inside]
        if self._named:
            parts.append(self._files(self._named, reading, issues))
        reading.clusters = chain(*parts)
        return reading

    def _files(self, files: list[File], reading: Reading, issues: Issues) -> Iterator[Cluster]:
        """Files that the user named one by one, all of which must be used."""
        if all(file.suffix == ".conllu" for file in files):
            return conllu.read(files, issues)
        if all(file.suffix == ".story" for file in files):
            return stories.read(files)
        if len(files) == 1 and files[0].suffix == ".txt" and self.options.summaries:
            return fields.read(files, self.options, issues)  # Excel saves tabbed text as .txt
        if all(file.suffix in tables.SUFFIXES for file in files):
            return self._tables(files, reading, issues)
        if not self.options.summaries:
            return folders.read(files, issues)
        if len(files) == 1 or any(file.suffix in tables.SUFFIXES for file in files):
            raise InputError(
                f"cannot tell what {', '.join(file.name for file in files)} holds. Give one kind "
                f"of file ({FORMATS}), or a line-aligned source and target."
            )
        groups = lines.groups(files)
        if sum(len(group.files()) for group in groups) != len(files):
            named = [(REFERENCE, files[1]), *((file.stem, file) for file in files[2:])]
            groups = [lines.Group(files[0], named)]
        return chain(*map(lines.read, groups))

    def _folder(
        self, path: str | Path, found: list[File], reading: Reading, issues: Issues
    ) -> Iterator[Cluster]:
        """A folder or zip, whose main kind of file is the corpus."""
        files = [file for file in found if not file.is_notes]
        kinds: dict[str, list[File]] = {}
        for file in files:
            kinds.setdefault(file.suffix, []).append(file)
        table = next((kinds[suffix] for suffix in tables.SUFFIXES if suffix in kinds), [])
        plain = [f for f in files if f.suffix not in tables.SUFFIXES]
        texts = [f for f in files if f.suffix in folders.SUFFIXES]
        if used := kinds.get(".conllu", []):
            clusters = conllu.read(used, issues)
        elif used := kinds.get(".story", []):
            clusters = stories.read(used)
        elif plain and self.options.summaries and (groups := lines.groups(plain)):
            used = [file for group in groups for file in group.files()]
            clusters = chain(*map(lines.read, groups))
        elif table and len(texts) <= len(table):
            used = table + [f for f in files if _holds_links(f) and f not in table]
            clusters = self._tables(used, reading, issues)
        elif used := texts:
            clusters = folders.read(used, issues)
        else:
            raise InputError(f"{path} holds no corpus that sentpos knows: {FORMATS}.")
        names = {file.name for file in used}
        for file in files:
            if file.name not in names:
                issues.add(file.name, None, "skipped-file", "not part of this corpus's format")
        return clusters

    def _tables(self, files: list[File], reading: Reading, issues: Issues) -> Iterator[Cluster]:
        records = [file for file in files if not _holds_links(file)] or files
        reading.link_files += [file for file in files if file not in records]
        return fields.read(records, self.options, issues)


class Texts(Sources):
    """Plain text files on one topic, as a single cluster."""

    def read(self, issues: Issues) -> Reading:
        """A document for each file."""
        if other := next((file for file in self.files if file.suffix in tables.SUFFIXES), None):
            raise InputError(
                f"{other.name} is a table. `sentpos load` it, then summarize the database."
            )
        documents = [Document(file.text(), file.name) for file in self.files]
        return Reading(iter([Cluster("texts", documents, [], ", ".join(map(str, self.paths)))]))


def _holds_links(file: File) -> bool:
    return file.suffix in tables.SUFFIXES and bool({"links", "alignments"} & {*words_of(file.stem)})
