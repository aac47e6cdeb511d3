"""Store the orders of a shuffle, and give the copies' texts."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sentpos import progress
from sentpos.digests import digest
from sentpos.errors import InputError
from sentpos.progress import log
from sentpos.queries.engine.result import Result
from sentpos.queries.engine.signature import sign
from sentpos.schema import writer
from sentpos.schema.metadata import record_change
from sentpos.shuffle import orders

UNITS = ("sentence", "paragraph", "document")
MOST_COPIES, MOST_SENTENCES = 100, 100_000_000  # the latter in all copies together
SENTENCES_PER_BATCH = 200_000

PIECES = """
create or replace temp table pieces as
select cluster_key, document_key, position, dense_rank() over (
    partition by cluster_key order by document_key, moved_piece($unit, position, paragraph)
)::integer as piece
from _store.sentences
"""
CHOSEN = """
select cluster_key, cluster_id, max(piece) as units, count(*) as sentences
from pieces inner join _store.clusters using (cluster_key)
group by cluster_key, cluster_id having units > 1
qualify row_number() over (order by md5('shuffle:' || $seed || ':' || cluster_id)) <= $limit
order by cluster_key
"""
WITHIN = "cluster_key between $first and $last"
CONTENTS = f"""
select cluster_key, md5(string_agg(piece || md5(text), '' order by document_key, position))
from pieces inner join _store.sentences using (cluster_key, document_key, position)
where {WITHIN} and cluster_key in (select unnest($keys)) group by cluster_key
"""
STORE = f"""
insert into _store.orders
select (select coalesce(max(order_key), 0) from _store.orders) + row_number() over (order by row),
    order_id, cluster_key, $unit, $seed,
    list({{'document_key': document_key, 'position': position}} order by slot, position)
from (
    select * exclude (pieces), unnest(pieces) as piece, generate_subscripts(pieces, 1) as slot
    from temp.copies anti join _store.orders using (order_id)
)
inner join (from temp.pieces where {WITHIN}) using (cluster_key, piece)
group by row, order_id, cluster_key
"""
# A copy is laid out like its original, so that the two differ in their order alone.
TEXTS = rf"""
with shown as (
    select row, order_id, cluster_key, unnest(shown, recursive := true),
        generate_subscripts(shown, 1) as slot
    from (select row, order_id from temp.copies) inner join _store.orders using (order_id)
    union all
    select min(row) - 0.5, cluster_id, cluster_key, document_key, position,
        row_number() over (order by document_key, position)
    from temp.copies inner join _store.clusters using (cluster_key)
    inner join temp.pieces using (cluster_key)
    where $original and {WITHIN} group by cluster_id, cluster_key, document_key, position
),
parted as (
    select row, order_id, cluster_key, slot, text || case
        when lead(slot) over copy is null then ''
        when $unit != 'sentence' and lead(document_key) over copy != document_key then e'\n\n'
        when $unit != 'sentence' and lead(paragraph) over copy != paragraph
            then if($unit = 'paragraph', e'\n\n', e'\n')
        else if(regexp_matches(text, '[.!?…。！？]["''”’»)]*$'), ' ', e'\n')
    end as text
    from shown inner join _store.sentences using (cluster_key, document_key, position)
    where {WITHIN} window copy as (partition by row order by slot)
)
select order_id, cluster_id, string_agg(text, '' order by slot)
from parted inner join _store.clusters using (cluster_key)
group by row, order_id, cluster_id order by row
"""
Cluster = tuple[int, str, int, int]  # key, id, units and sentences


@dataclass(frozen=True)
class Shuffle:
    """The options of `sentpos shuffle`."""

    unit: str = "sentence"
    copies: int = 2
    seed: int = 0
    limit: int | None = None
    original: bool = False

    def __post_init__(self) -> None:
        if self.unit not in UNITS:
            raise InputError(f"--unit is one of {', '.join(UNITS)}.")
        if not 1 <= self.copies <= MOST_COPIES:
            raise InputError(f"--copies is a number from 1 to {MOST_COPIES}.")
        if not 0 <= self.seed < 10**18 or (self.limit is not None and self.limit < 1):
            raise InputError("--seed is a whole number of up to 18 digits, and --limit is above 0.")


def make(connection: Connection, shuffle: Shuffle) -> Result:
    """The copies. Their orders are stored as the rows are read, unless they are there already."""
    clusters = _choose(connection, shuffle)
    before = sign(connection, query="shuffle", **vars(shuffle))
    return Result(("id", "cluster_id", "text"), _rows(connection, shuffle, clusters), before)


def _choose(connection: Connection, shuffle: Shuffle) -> list[Cluster]:
    connection.execute(PIECES, {"unit": shuffle.unit})
    values = {"seed": shuffle.seed, "limit": min(shuffle.limit or 2**31, 2**31)}
    clusters: list[Cluster] = connection.execute(CHOSEN, values).fetchall()
    if not clusters:
        raise InputError(f"no cluster has two {shuffle.unit}s to reorder. Choose another --unit.")
    if (size := shuffle.copies * sum(one[3] for one in clusters)) > MOST_SENTENCES:
        raise InputError(
            f"the copies would hold {size:,} sentences, past the limit of {MOST_SENTENCES:,}. "
            "Pass --limit, or fewer --copies."
        )
    query = (
        "select count(*) from (select max(piece) = 1 as is_lone from pieces group by cluster_key)"
    )
    if lone := connection.execute(f"{query} where is_lone").fetchall()[0][0]:
        log.warning(f"Clusters of one {shuffle.unit} are left out: {lone:,}.")
    return clusters


def _rows(connection: Connection, shuffle: Shuffle, clusters: list[Cluster]) -> Iterator[Any]:
    mean = shuffle.copies * sum(one[3] for one in clusters) // len(clusters)
    step, stored = max(SENTENCES_PER_BATCH // mean, 1), 0
    for start in progress.each(range(0, len(clusters), step), "Shuffling", "batches"):
        batch = clusters[start : start + step]
        within = {"first": batch[0][0], "last": batch[-1][0]}
        keys = {"keys": [one[0] for one in batch]}
        contents = dict(connection.execute(CONTENTS, within | keys).fetchall())
        copies = [row for one in batch for row in _copies(shuffle, one, contents[one[0]])]
        frame = pl.DataFrame(copies, ["order_id", "cluster_key", "pieces"], orient="row")
        writer.stage(connection, "copies", frame.with_row_index("row"))
        values = within | {"unit": shuffle.unit}
        stored += connection.execute(STORE, values | {"seed": shuffle.seed}).fetchall()[0][0]
        yield from connection.execute(TEXTS, values | {"original": shuffle.original}).fetchall()
    if stored:
        record_change(connection, "shuffle", shuffle)
    log.info(
        f"Made {shuffle.copies * len(clusters):,} copies of {len(clusters):,} clusters. Summarize "
        "each `text`, keep its `id`, and run `sentpos add summaries`."
    )


def _copies(shuffle: Shuffle, cluster: Cluster, content: str) -> Iterator[tuple[str, int, Any]]:
    """An id stands for one order of one text, so outputs can never meet another order."""
    key, name, units, _ = cluster
    code = digest(shuffle.unit, shuffle.copies, shuffle.seed, name, content)
    for number, order in enumerate(orders.balanced(units, shuffle.copies, random.Random(code)), 1):
        yield f"{name}~{number}-{code[:8]}", key, order
