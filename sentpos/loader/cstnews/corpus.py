"""Find CSTNews among files, and run the readers over each cluster's folder."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from sentpos import progress
from sentpos.errors import InputError
from sentpos.loader.cstnews import (
    alignment,
    aspects,
    cst,
    documents,
    rst,
    senses,
    subtopics,
    summaries,
    syntax,
    temporal,
)
from sentpos.loader.cstnews.folder import Folder, Rows, text_of
from sentpos.loader.files import File
from sentpos.loader.options import LoadOptions
from sentpos.loader.records import Cluster, Issues, Row, Summary
from sentpos.text.sentences import split_keeping_quotations

CLUSTER = re.compile(r"C([0-9]{1,6})_(?!T.{0,6}picos$)([^_]*)", re.I)
# Accents in names are often garbled, so the patterns pass over them.
FOLDERS = {
    "segmented": r"textos-fonte.segmentados",
    "sources": r"textos-fonte",
    "summaries": r"sum.{1,4}rios(/novos.sum.{1,4}rios/(abstracts|extratos))?",
    "alignment": r"alignment",
    "cst": r"cst",
    "cst versions": r"cst/concord.{1,4}ncia",
    "rst": r"rst",
    "rst versions": r"rst/concord.{1,4}ncia",
    "subtopics": r"c\d+_t.{0,6}picos",
    "aspects": r"aspectos",
    "temporal": r"express.{1,6}es.temporais",
    "noun senses": r"dls/noun",
    "verb senses": r"dls/verb",
    "syntax": r"an.{1,4}lise.sint.{1,4}tica",
}
FOLDER = re.compile(
    "|".join(f"(?P<g{n}>{pattern})" for n, pattern in enumerate(FOLDERS.values())), re.I
)


class Layer(NamedTuple):
    """Which files a reader takes. `per` says what should have one."""

    folder: str
    pattern: str
    read: Callable[[Folder, File], Rows]
    per: str | None = None


ALIGNMENT = Layer("alignment", r"alinhamento", alignment.read, "cluster")
LAYERS = (
    Layer("cst", r"\.cst$", cst.read, "pair"),
    Layer("cst versions", r"\.cst$", cst.read),
    Layer("rst", r"\.rs3$", rst.read, "document"),
    Layer("rst versions", r"\.rs3$", rst.read),
    Layer("subtopics", subtopics.SEGMENTS, subtopics.read, "document"),
    Layer("subtopics", r"agrupamento", subtopics.read_groups),
    Layer("subtopics", r"^notas", subtopics.read_notes),
    Layer("aspects", r"aspects", aspects.read, "cluster"),
    Layer("temporal", r"^D\d", temporal.read, "document"),
    Layer("noun senses", r"\.dls$", senses.read, "document"),
    Layer("verb senses", r"\.dls$", senses.read, "document"),
    Layer("noun senses", r"ontology", senses.read_names),
    Layer("verb senses", r"ontology", senses.read_names),
    Layer("syntax", r"^D\d+(?!.*titulo).*\.xml$", syntax.read, "document"),
    Layer("syntax", r"titulo.*\.xml$", syntax.read),
)


@dataclass
class CSTNews:
    """The corpus. `tables` fills with the layers' rows as the clusters are read."""

    folders: list[Folder]
    with_layers: bool
    tables: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def find(cls, files: Sequence[File], options: LoadOptions, issues: Issues) -> Self | None:
        """The corpus, at any depth among these files, if it is there."""
        if not any(file.name.lower().endswith(".seg") for file in files):
            return None
        folders: dict[int, Folder] = {}
        roots: dict[int, tuple[str, ...]] = {}
        unknown: dict[str, int] = defaultdict(int)
        for file in files:
            depth = max(
                (n for n, part in enumerate(file.parts[:-1]) if CLUSTER.match(part)), default=None
            )
            name = CLUSTER.match(file.parts[depth]) if depth is not None else None
            kind = (
                FOLDER.fullmatch("/".join(file.parts[depth + 1 : -1]))
                if depth is not None
                else None
            )
            if depth is None or name is None or kind is None:
                unknown["/".join(file.parts[:-1][: (depth or 0) + 2]) or "."] += 1
                continue
            number, root = int(name[1]), file.parts[: depth + 1]
            if roots.setdefault(number, root) != root:
                raise InputError(
                    f"cluster C{number} is in both {'/'.join(root)} and "
                    f"{'/'.join(roots[number])}. Name one copy."
                )
            if number not in folders:
                folders[number] = Folder(f"C{number}", _category(name[2]), issues, options.errata)
            folders[number].files[list(FOLDERS)[int(str(kind.lastgroup)[1:])]].append(file)
        if not any(folder.files["segmented"] for folder in folders.values()):
            return None
        for path, count in unknown.items():
            issues.add(
                path, None, "unknown-folder", f"{count} files that no reader takes were passed over"
            )
        return cls([folders[number] for number in sorted(folders)], options.layers)

    def clusters(self) -> Iterator[Cluster]:
        """Each cluster, reading its layers on the way."""
        with progress.bar("Reading CSTNews", len(self.folders)) as bar:
            for folder in self.folders:
                found = documents.read(folder)
                texts = self._summaries(folder) if found else []
                for layer in (ALIGNMENT, *(LAYERS if self.with_layers else ())) if found else ():
                    self._read(folder, layer)
                yield Cluster(folder.id, found, texts, folder.id, category=folder.category)
                bar.update()

    def _summaries(self, folder: Folder) -> list[Summary]:
        for file in folder.named("summaries", summaries.REFERENCE_FILE)[:1]:
            folder.reference = split_keeping_quotations(text_of(file), "pt")
        result = [Summary(folder.reference)]
        for name, pattern in summaries.SETS.items() if self.with_layers else ():
            count = 0
            for file in folder.named("summaries", pattern):
                try:
                    summary, rows = summaries.read(folder, file, name, count + 1)
                except InputError as error:
                    _broken(folder, file, error)
                    continue
                count += 1
                result.append(summary)
                self._keep(rows)
        return result

    def _read(self, folder: Folder, layer: Layer) -> None:
        """Keep a file's rows only if all of it can be read, and record which documents are
        covered."""
        done = []
        for file in folder.named(layer.folder, layer.pattern):
            try:
                self._keep(list(layer.read(folder, file)))
                done.append(folder.document_id(file.stem))
            except InputError as error:
                _broken(folder, file, error)
        if layer.per is None:
            return
        size = len(folder.sentences)
        complete = len(done) >= (size * (size - 1) // 2 if layer.per == "pair" else 1)
        covered = [
            d for d in folder.sentences if (d in done if layer.per == "document" else complete)
        ]
        self.tables["layer_coverage"] += [
            {"layer": layer.folder, "document_id": d} for d in covered
        ]
        if missing := [document for document in folder.sentences if document not in covered]:
            folder.issues.add(
                folder.id,
                None,
                "missing-layer",
                f"no {layer.folder} layer for {', '.join(missing)}",
            )

    def _keep(self, rows: list[tuple[str, Row]]) -> None:
        for table, row in rows:
            self.tables[table].append(row)


def _broken(folder: Folder, file: File, error: InputError) -> None:
    folder.issues.add(file.name, None, "broken-layer", f"left out: {error}")


def _category(name: str) -> str | None:
    for pattern, category in ((r"Pol.{0,6}tica", "Politica"), (r"Ci.{0,6}ncia", "Ciencia")):
        if re.fullmatch(pattern, name):
            return category
    return name or None
