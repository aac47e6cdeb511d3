"""Plan and read the files of `add summaries`, whose ids the database helps to recognise."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from sentpos.errors import InputError
from sentpos.loader import names
from sentpos.loader.add import Addition, shuffled
from sentpos.loader.add.copies import Copies, text_of
from sentpos.loader.add.keys import Found, Keys
from sentpos.loader.checks.summaries import INSIST
from sentpos.loader.columns import as_text
from sentpos.loader.files import File
from sentpos.loader.formats import json_stream, lines, tables, values
from sentpos.loader.formats.paths import Field
from sentpos.loader.formats.rows import Output
from sentpos.loader.options import SummaryOptions
from sentpos.loader.plan import Plan, added, fields, listed, tools
from sentpos.loader.plan.table import NoUsualFieldError, Table
from sentpos.loader.records import Issues, Row, Summary
from sentpos.schema.metadata import metadata

KINDS = {"document_id": "document"} | dict.fromkeys(names.CLUSTER[0], "cluster")
NUMBERED = re.compile(r"(?:[^\W\d]|[ -])*([0-9]{1,12})")  # 7, or request-7
HEADERS = ("prediction", "pred", "generated", "hypothesis")
MOST_LOOKUPS = 1000  # rows whose source is sought among all, as it is not the one that they name
Key = tuple[str | None, str | None]  # an id and its kind


class Outputs:
    """The plan for some files of summaries, and their readers."""

    def __init__(self, addition: Addition, keys: Keys, options: SummaryOptions) -> None:
        self.addition, self.keys, self.options, self.plan = addition, keys, options, Plan()
        self.records = int(metadata(addition.connection)["records"])
        self.copies = Copies(addition.connection)
        self.orders = shuffled.Orders(addition.connection, keys)

    def readers(self) -> list[Iterator[Found]]:
        """Make the plan. A table among others that holds no summaries is passed over."""
        notes = names.notes(self.addition.files)
        if len(self.addition.files) > 1:
            notes |= {
                f.name for f in self.addition.files if names.MODEL_FILES.fullmatch(f.parts[-1])
            }
        files = [file for file in self.addition.files if file.name not in notes]
        self.plan.say("files", listed((file.name for file in files), 100))
        texts = [file for file in files if self._is_named_by_id(file) or not tables.kind(file)]
        readers, failures = self._texts(texts), []
        text_names = {file.name for file in texts}
        others = [file for file in files if file.name not in text_names]
        found = []
        for file in others:
            try:
                table = Table(self._as_rows(file), [*self.options.fields, *HEADERS])
                copies = self.copies.of_references(table)
                added.summaries(table, self.options, file.stem, copies, Plan())
                found.append((table, copies))
            except NoUsualFieldError as error:
                failures.append(error)
                self.addition.issues.add(file.name, None, "skipped-file", "it holds no summaries")
                self.plan.say("ignored", file.name)
        labels = names.told_apart(table.file.place for table, _ in found)
        for table, copies in found:
            label = labels[table.file.place] if self.addition.name else None
            readers.append(self._table(table, label, copies))
        if failures and not readers:
            raise failures[0]
        self.plan.say("ignored", *sorted(notes))
        return readers

    def _is_id(self, name: str | None) -> bool:
        known = self.keys.clusters.get(name) or self.keys.documents.get(name)
        return bool(known) or shuffled.is_copy(name)

    def _as_rows(self, file: File) -> File:
        """A JSON object of summaries by id, as the table that it stands for."""
        if file.rows or file.suffix != ".json":
            return file
        records = [record for _, record in islice(json_stream.read(file, (), Issues()), 2)]
        given = records[0] if len(records) == 1 else {}
        if 2 * sum(self._is_id(key) or key.isdecimal() for key in given) <= len(given):
            return file
        return replace(file, rows=lambda: ({"id": k, "summary": v} for k, v in given.items()))

    def _is_named_by_id(self, file: File) -> bool:
        return not file.rows and file.suffix not in tables.SUFFIXES and self._is_id(file.stem)

    def _texts(self, files: list[File]) -> list[Iterator[Found]]:
        """SYSTEM/ID.txt, ID/SYSTEM.txt, or files with a line for each record."""
        name, zero_based = self.options.name, self.options.zero_based
        if files and self.options.fields and len(files) == len(self.addition.files):
            raise InputError(
                f"{files[0].name} is not a table, so it has no {self.options.fields[0]}."
            )
        paths = [(self.addition.name or "", *file.parts[:-1], file.stem) for file in files]
        by_stem, by_folder = (
            sum(self._is_id(path[n]) or (zero_based and path[n].isdecimal()) for path in paths)
            for n in (-1, -2)
        )
        if not (by_stem or by_folder):
            sets = names.told_apart(paths)
            self.plan.say("id", *["line n belongs to record n"] * bool(files))
            named = [(file, name or sets[path]) for file, path in zip(files, paths, strict=True)]
            self.plan.say("summaries", *(f"{file.name} (the set {own})" for file, own in named))
            return [self._lines(file, own) for file, own in named]
        at = -1 if by_stem >= by_folder else -2
        rests = [path[:-1] if at == -1 else (*path[:-2], path[-1]) for path in paths]
        sets = names.told_apart(rests)
        self.plan.say("id", "each file's name" if at == -1 else "the name of each file's folder")
        self.plan.say("sets", *([name] if name else sets.values()))
        return [
            (
                Found(
                    Summary(
                        values.text(file.text(), file.name),
                        name or sets[rest],
                        None,
                        rest[-1],
                        (file.name, None),
                    ),
                    *_counted(path[at], None, zero_based),
                )
                for file, path, rest in zip(files, paths, rests, strict=True)
            )
        ]

    def _in_order(self, file: File, possible: range, unit: str) -> tuple[str, int]:
        """Row n belongs to record n of the load, even one that was left out, or to cluster n."""
        clusters = len(set(self.keys.by_record.values()))
        if self.records in possible:
            return "record", self.records
        if self.keys.records and clusters in possible:
            return "place", clusters
        raise InputError(
            f"{file.name} has {possible[-1]} {unit} but the corpus has {self.records} records. "
            "Give one for each, a table with ids (--id-field), or files named after the ids."
        )

    def _lines(self, file: File, name: str) -> Iterator[Found]:
        kind, count = self._in_order(file, lines.count(file), "lines")
        for line, text in zip(range(1, count + 1), file.lines(), strict=False):
            yield Found(
                Summary(values.text(text, ""), name, origin=(file.name, line)), str(line), kind
            )

    def _table(self, table: Table, label: str | None, copies: list[str]) -> Iterator[Found]:
        options, plan = self.options, self.plan
        outputs = added.summaries(table, options, label, copies, plan)
        ids, source = self._ids(table), added.copied_source(table, outputs)
        source = None if str(source) in copies else source
        systems = () if options.system_field or options.name else names.ADDED_SYSTEM
        owners = ids or list(filter(None, [source]))
        reader = fields.reader(table, outputs, owners, systems, options.summary_list, plan)
        if source and not ids:
            count = sum(1 for _ in reader(Issues()))
            ids = [source] * (count not in {self.records, len(self.keys.cluster_ids)})
        zero_based = options.zero_based or (
            tools.is_harness(table) and ids == [Field("doc_id")] and not self._is_id("0")
        )
        plan.say("id", *(f"{one}{' (record numbers from 0)' * zero_based}" for one in ids))
        plan.say("id", *["row n belongs to record n"] * (not ids))
        plan.say("summaries", *outputs)
        texts, plain = [output.field for output in outputs], [*ids, *(o.system for o in outputs)]
        used = {field.root for field in texts} | {f.root for f in plain if f and not f.steps}
        # Copies of the source and the reference would only repeat what the database holds.
        used |= {name for name in names.SOURCES | names.REFERENCES if table.is_prose(name)}
        used |= {*copies, "cluster_id"}
        used |= tools.HARNESS_LOGS if tools.is_harness(table) else set()
        fields.say_rest(table, texts, plain, used, plan)
        plan.say("checked", *[f"{source} is each row's source"] * (source not in [None, *ids]))
        rows = reader(self.addition.issues)
        return self._rows(table.file, rows, outputs, ids, source, used, zero_based=zero_based)

    def _ids(self, table: Table) -> list[Field]:
        """The fields with the id, of which a row's first filled one counts."""
        if self.options.id_field:
            return [table.named(self.options.id_field, "--id-field")]
        for name in table.names:  # a copy's own id says more than the cluster_id beside it
            if any(shuffled.is_copy(as_text(value)) for value in table.values(Field(name))):
                return [Field(name)]
        if said := [Field(name) for name in KINDS if name in table.names]:
            return said
        inner = [f"doc.{name}" for name in names.IDS if tools.is_harness(table)]
        found = list(filter(None, map(table.find, [*inner, *names.IDS])))
        if Field("custom_id") in found and tools.batch_answer(table):
            return [Field("custom_id")]  # its `id` is the request's
        targets = {one: [as_text(value) for value in table.values(one)] for one in found}
        matches = {one: sum(map(self._is_id, given)) for one, given in targets.items()}
        best = [one for one in found if matches[one] == max(matches.values())]
        if tools.is_harness(table):
            return best[:1] if matches[best[0]] and best[0].steps else [Field("doc_id")]
        if best and matches[best[0]] and any(targets[one] != targets[best[0]] for one in best):
            raise table.doubt(best, "--id-field")
        return best[:1]

    def _rows(
        self,
        file: File,
        read: tables.Rows,
        outputs: list[Output],
        ids: list[Field],
        source: Field | None,
        used: set[str],
        *,
        zero_based: bool,
    ) -> Iterator[Found]:
        rows, kind = list(read), None
        strange: list[int] = []
        if not ids:
            kind, _ = self._in_order(file, range(len(rows), len(rows) + 1), "rows without ids")
        for number, (line, row) in enumerate(rows, 1):
            place = f"{file.name}, line {line}"
            if source in ids:
                key = self._by_source(text_of(ids[0].get(row)), place)
            else:
                key = self._key(row, ids, zero_based) if ids else (str(number), kind)
                if source and not self._fits(key, source, row, place, len(strange)):
                    strange.append(line)
            rest = {name: value for name, value in row.items() if name not in used}
            for output in outputs:
                for summary in output.read(row, place):
                    summary.origin, summary.fields = (file.name, line), rest | summary.fields
                    yield Found(summary, *key)
        if strange:
            detail = (
                f"in {len(strange):,} rows, {source} is not the source that the row names; kept"
            )
            self.addition.issues.add(file.name, strange[0], "other-source", detail)

    def _key(self, row: Row, ids: list[Field], zero_based: bool) -> Key:
        given = [(as_text(field.get(row)), KINDS.get(str(field))) for field in ids]
        return _counted(*next((pair for pair in given if pair[0]), (None, None)), zero_based)

    def _by_source(self, text: str, place: str) -> Key:
        clusters = self.copies.clusters(text)
        if len(clusters) > 1 or not all(self.copies.is_whole(text, one) for one in clusters):
            raise InputError(f"{place}: its source is not that of one cluster. Give the rows ids.")
        return (str(clusters.pop()), "place") if clusters else (f"opens '{text[:40]}'", "cluster")

    def _fits(self, key: Key, source: Field, row: Row, place: str, misses: int) -> bool:
        """Whether a row's copy of its source is the one that it names. Another's is refused."""
        text, (cluster, document) = text_of(source.get(row)), self.keys.named(*key)
        if not self.options.insist:
            self.orders.check_text(*key, text, place)
        named = list(filter(None, [cluster, document and document.cluster_key]))
        if not text or not named or any(self.copies.is_source(text, one) for one in named):
            return True
        others = () if self.options.insist or misses > MOST_LOOKUPS else self.copies.clusters(text)
        if others:
            own, other = (self.keys.cluster_ids[one] for one in (named[0], min(others)))
            raise InputError(
                f"{place}: the row would go to {own}, but its {source} is that of {other}. Pass "
                f"--id-field {source} to go by the text, or see --zero-based. {INSIST}"
            )
        return False


def _counted(name: str | None, kind: str | None, zero_based: bool) -> Key:
    if zero_based and (numbered := NUMBERED.fullmatch(name or "")):
        return str(int(numbered[1]) + 1), "record"
    return name, kind
