"""Find the summary that a row of an added file means."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import InputError
from sentpos.loader.add import keys
from sentpos.loader.add.keys import Keys, UnmatchedError
from sentpos.loader.columns import as_text
from sentpos.loader.records import Row
from sentpos.queries.engine import sets

SUMMARIES = """
select summary_id, summary_set, summaries.cluster_key, document_key, summary_number, cluster_id,
    document_id
from _store.summaries inner join _store.clusters using (cluster_key)
left join _store.documents using (document_key) order by summary_id
"""


class Summary(NamedTuple):
    """What a row's keys resolve to."""

    id: int
    set: str
    cluster_key: int
    document_key: int | None
    number: int
    cluster_id: str
    document_id: str | None


class SummaryFinder:
    """Finds the summary that a row means."""

    def __init__(self, connection: Connection, index: Keys, chosen: str | None) -> None:
        self.chosen, self.default = chosen, sets.named(connection, chosen)[0].name
        self.sets = keys.Index((name, name) for name in sets.listed(connection))
        self.by_id = {row[0]: Summary(*row) for row in connection.execute(SUMMARIES).fetchall()}
        self.by_cluster: dict[tuple[str, int], list[Summary]] = defaultdict(list)
        for one in self.by_id.values():
            self.by_cluster[one.set, one.cluster_key].append(one)
        self.by_record: dict[str, set[int]] = defaultdict(set)
        for _, cluster, document, _, ids in index.records:
            for name in (cluster, document):
                self.by_record[name].update(ids or ())
        self.index = index

    @cached_property
    def set_of_record(self) -> dict[str, str]:
        """For a repeated source, the ids whose records brought summaries of one set only."""
        brought = {
            name: {self.by_id[n].set for n in ids if n in self.by_id}
            for name, ids in self.by_record.items()
        }
        return {name: min(found) for name, found in brought.items() if len(found) == 1}

    def alone(self, row: Row, place: str) -> Summary:
        """The summary of a row that need not name any of its documents."""
        name = as_text(row.get("cluster_id") or row.get("document_id")) or ""
        if as_text(row.get("summary_id")) and not as_text(row.get("document_id")):
            summary = self._by_id(row, place)
            row = row | {"cluster_id": name or summary.cluster_id}
            row["document_id"] = summary.document_id
        elif not (self.chosen or any(as_text(row.get(k)) for k in ("summary_id", "summary_set"))):
            row = row | {"summary_set": self.set_of_record.get(name)}
        return self.by_id[self.find(row, self.index.document_or_cluster(row, place), place)]

    def with_cluster(self, row: Row, place: str) -> Row:
        """A row that names only its summary also names what that summarizes."""
        if "document_id" in row or "cluster_id" in row:
            return row
        summary = self._by_id(row, place)
        return row | {"cluster_id": summary.cluster_id, "document_id": summary.document_id}

    def _by_id(self, row: Row, place: str) -> Summary:
        if summary := self.by_id.get(keys.integer(row, "summary_id", place)):
            return summary
        raise UnmatchedError(f"no summary {row['summary_id']}")

    def find(self, row: Row, document: keys.DocumentRow, place: str) -> int:
        """The id of the summary that a row on this document means."""
        given = as_text(row.get("summary_set"))
        name = self.sets.get(given) or given or self.chosen
        if self.chosen not in {None, name}:
            raise InputError(f"{place}: the set is {name}, but --summaries is {self.chosen}.")
        if as_text(row.get("summary_id")):
            summary = self._by_id(row, place)
            if (
                summary.cluster_key != document.cluster_key
                or name not in {None, summary.set}
                or (summary.document_key not in {None, document.key})
            ):
                raise InputError(
                    f"{place}: summary {summary.id} is the {summary.set} summary of "
                    f"{summary.document_id or summary.cluster_id}. If summary_id is the file's own "
                    "number and not that of the table summaries, rename that field."
                )
            return summary.id
        record = as_text(row.get("cluster_id") or row.get("document_id")) or ""
        is_alias = record not in {document.id, self.index.cluster_ids[document.cluster_key]}
        if not name and is_alias and self.set_of_record.get(record, self.default) != self.default:
            raise InputError(
                f"{place}: record {record} brought a summary of {self.set_of_record[record]}, not "
                f"of the default set {self.default}. Add a summary_set field, or pass --summaries."
            )
        name = name or self.default
        found = [
            s
            for s in self.by_cluster[name, document.cluster_key]
            if s.document_key in {None, document.key}
        ]
        numbered = {one.number: one for one in found}
        # Of a source that came under several ids, each id means the summaries that it brought.
        own = self.by_record.get(record, ())
        if brought := [one for one in found if one.id in own]:
            found, numbered = brought, numbered | dict(enumerate(brought, 1))
        if as_text(row.get("summary_number")):
            found = list(filter(None, [numbered.get(keys.integer(row, "summary_number", place))]))
        if len(found) > 1:
            raise InputError(
                f"{place}: the cluster has {len(found)} {name} summaries. Add a summary_number "
                "field."
            )
        if not found:
            raise UnmatchedError(f"document {document.id} has no such {name} summary")
        return found[0].id
