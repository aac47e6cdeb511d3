"""Recognize what the user pointed at, and choose its readers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from sentpos.errors import InputError
from sentpos.loader import names
from sentpos.loader import sources as given
from sentpos.loader.cstnews.corpus import CLUSTER, CSTNews
from sentpos.loader.files import File
from sentpos.loader.formats import conllu, garbled, tables, texts
from sentpos.loader.formats import lines as line_reader
from sentpos.loader.options import LoadOptions
from sentpos.loader.plan import Plan, fields, folders, lines, listed
from sentpos.loader.plan.table import Table
from sentpos.loader.records import Cluster, Document, Issues

FORMATS = "CSTNews, JSON, JSON Lines, CSV, TSV, xlsx, Parquet, Arrow, CoNLL-U, .story or text files"
MOST_SNIFFED = 10  # text files in a folder that are opened to see whether they are JSON


class Reading:
    """A corpus's files, the plan for them, and the readers that follow it."""

    def __init__(self, sources: Sequence[Any], options: LoadOptions) -> None:
        if not sources:
            raise InputError("name a corpus to load.")
        self.options, self.plan, self.issues = options, Plan(), Issues()
        self.sources = [given.find(source, options.encoding) for source in sources]
        self.files = [file for source in self.sources for file in _with_own_name(source)]
        self.link_files: list[File] = []
        self.cstnews: CSTNews | None = None

    def clusters(self) -> Iterator[Cluster]:
        """Make the plan. Only the first records are read until the clusters are."""
        self.plan.say("files", *(source.name for source in self.sources))
        self.cstnews = CSTNews.find(self.files, self.options, self.issues)
        if self.cstnews:
            self.plan.say("format", f"CSTNews, {len(self.cstnews.folders)} clusters")
            return self.cstnews.clusters()
        parts = [self._folder(source) for source in self.sources if not source.is_one_file]
        if named := [source.files[0] for source in self.sources if source.is_one_file]:
            parts.append(self._named(named))
        return garbled.clusters(chain(*parts), self.issues)

    def _named(self, files: list[File]) -> Iterator[Cluster]:
        """Files that the user named one by one, all of which must be used."""
        suffixes = {file.suffix for file in files}
        if suffixes in ({".conllu"}, {".story"}):
            return self._whole(files)
        is_table = [tables.kind(file) is not None for file in files]
        # Excel saves tabbed text as .txt.
        if all(is_table) or (suffixes == {".txt"} and len(files) == 1 and self.options.summaries):
            return self._tables(files)
        if not self.options.summaries:
            return self._texts(files)
        if len(files) == 1 or any(is_table):
            raise InputError(
                f"cannot tell what {listed(file.name for file in files)} holds. Give one kind "
                f"of file ({FORMATS}), or a line-aligned source and target."
            )
        groups = lines.groups(files)
        is_complete = sum(len(group.files()) for group in groups) == len(files)
        return self._lines(groups if is_complete else [lines.in_order(files)])

    def _folder(self, source: given.Source) -> Iterator[Cluster]:
        """A folder or zip, whose main kind of file is the corpus."""
        notes = names.notes(source.files) if source.files else set()
        files = [file for file in source.files if file.name not in notes]
        kinds: dict[str, list[File]] = {}
        for file in files:
            kind = tables.kind(file) if len(files) <= MOST_SNIFFED else file.suffix
            kinds.setdefault(kind or file.suffix, []).append(file)
        table = next((kinds[suffix] for suffix in tables.SUFFIXES if suffix in kinds), [])
        plain = [f for kind, same in kinds.items() if kind not in tables.SUFFIXES for f in same]
        plain_texts = [file for file in plain if file.suffix in folders.SUFFIXES]
        if used := kinds.get(".conllu") or kinds.get(".story", []):
            clusters = self._whole(used)
        elif plain and self.options.summaries and (groups := lines.groups(plain)):
            used = [file for group in groups for file in group.files()]
            clusters = self._lines(groups)
        elif table and len(plain_texts) <= len(table):
            _refuse_versions(table)
            used = table + [f for f in files if _holds_links(f) and f not in table]
            clusters = self._tables(used)
        elif used := [file for file in files if file.suffix in folders.SUFFIXES]:
            clusters = self._texts(used)
        else:
            raise InputError(f"{source.name} holds no corpus that sentpos knows: {FORMATS}.")
        taken = {file.name for file in used}
        for file in source.files:
            if file.name not in taken:
                self.plan.say("ignored", file.name)
                if file.name not in notes:
                    self.issues.add(file.name, None, "skipped-file", "not part of the plan")
        return clusters

    def _whole(self, files: list[File]) -> Iterator[Cluster]:
        self._refuse_field_options(files)
        if files[0].suffix == ".story":
            self.plan.say("format", f"{len(files):,} stories, whose highlights are the reference")
            return texts.stories(files)
        self.plan.say("format", f"{len(files):,} CoNLL-U files, with summaries in their comments")
        return conllu.read(files)

    def _lines(self, groups: list[line_reader.Group]) -> Iterator[Cluster]:
        self._refuse_field_options([groups[0].source])
        self.plan.say("format", "a line for each record")
        for group in groups:
            self.plan.say("source", group.source.name)
            self.plan.say("id", group.ids.name if group.ids else "each record's number, from 1")
            self.plan.say(
                "summaries", *(f"{f.name} (the set {name})" for name, f in group.summaries)
            )
        return chain(*map(line_reader.read, groups))

    def _texts(self, files: list[File]) -> Iterator[Cluster]:
        self._refuse_field_options(files)
        entries = folders.entries(files, self.issues)
        documents = [file for entry in entries for file in entry.documents]
        sets: dict[str, list[File]] = {}
        for name, file in (named for entry in entries for named in entry.summaries):
            sets.setdefault(name, []).append(file)
        self.plan.say("source", *(f"{len(documents):,} files like {f.name}" for f in documents[:1]))
        self.plan.say("id", "the names of the files or their folders")
        for name, own in sets.items():
            self.plan.say("summaries", f"{len(own):,} like {own[0].name} (the set {name})")
        return texts.read(entries)

    def _tables(self, files: list[File]) -> Iterator[Cluster]:
        options = self.options
        records = [file for file in files if not _holds_links(file)] or files
        self.link_files += [file for file in files if file not in records]
        labels = names.told_apart(file.place for file in records)
        self.plan.say("tables", *(file.name for file in records if len(self.sources) < len(files)))
        mappings, uses = [], Counter(file.name for file in records)
        for file in records:
            label = labels[file.place]
            named = replace(file, name=f"{label}/{file.name}") if uses[file.name] > 1 else file
            mappings.append(fields.corpus(Table(named, options.fields), options, label, self.plan))
        self.plan.say("links", *(file.name for file in self.link_files))
        self.plan.say(
            "encoding", *(f.codec for f in records if tables.is_text(f) and f.codec != "utf-8")
        )
        return chain(*(mapping.clusters(self.issues) for mapping in mappings))

    def _refuse_field_options(self, files: list[File]) -> None:
        if self.options.fields and len(self.sources) == 1:
            raise InputError(
                f"{files[0].name} is not a table, so it has no {self.options.fields[0]}."
            )


class Texts(Reading):
    """Plain text files on one topic, as a single cluster."""

    def clusters(self) -> Iterator[Cluster]:
        """A document for each file."""
        if other := next((file for file in self.files if file.suffix in tables.SUFFIXES), None):
            raise InputError(
                f"{other.name} is a table. `sentpos load` it, then summarize the database."
            )
        documents = [Document(file.text(), file.name) for file in self.files]
        return iter([Cluster("texts", documents, [], listed(s.name for s in self.sources))])


def _with_own_name(source: given.Source) -> list[File]:
    """One cluster's folder of CSTNews is known by its own name."""
    if source.is_one_file or not CLUSTER.match(source.name):
        return source.files
    return [replace(file, name=f"{source.name}/{file.name}") for file in source.files]


def _holds_links(file: File) -> bool:
    return file.suffix in tables.SUFFIXES and bool(names.LINK_WORDS & {*names.words_of(file.stem)})


def _refuse_versions(files: list[File]) -> None:
    """A download often holds a dataset once for each version or configuration."""
    shards: dict[tuple[str, str | None], File] = {}
    for file in files:
        first = shards.setdefault((file.parts[-1], names.split_named_by(file)), file)
        if first is not file and re.search(r"-\d{5}-of-\d{5}", file.name):
            one, other = (Path(f.name).parent.as_posix() for f in (first, file))
            raise InputError(
                f"the folders {one} and {other} hold versions or configurations of one dataset. "
                "Name the one to load, or name each to load them together."
            )
