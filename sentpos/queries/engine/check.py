"""What `sentpos check` looks at."""

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries.engine import planning, runner
from sentpos.queries.engine.catalog import Catalog
from sentpos.queries.engine.result import Result
from sentpos.queries.engine.signature import sign
from sentpos.schema import inspection

EXAMPLES = 3  # of each kind of load issue
ISSUES = """
select kind, count(*), list(concat_ws(', line ', file, line) || ': ' || detail order by rowid)[:$1]
from (select rowid, * replace (coalesce(file, 'fields') as file) from load_issues)
group by kind order by count(*) desc, kind
"""
FINDINGS = {
    "duplicate-documents": "{document_id} has the same words as {same_as}",
    "slipped-links": "{method} links of {summary_set} in {cluster_id}: moving the numbers of "
    "{subject} by {shift:+} raises overlap from {overlap:.2f} to {shifted_overlap:.2f}",
}


def describe(name: str, row: dict[str, object]) -> str:
    """A row of one of the checking queries, in words."""
    return FINDINGS[name].format(subject=row["document_id"] or "the summary", **row)


def check(connection: Connection) -> Result:
    """Rows of check, status (ok, note, suspect or error), count and detail."""
    rows: list[tuple[str, str, int, str]] = [
        ("integrity", "error" if count else "ok", count, rule)
        for rule, count in inspection.violations(connection)
    ]
    for kind, count, examples in connection.execute(ISSUES, [EXAMPLES]).fetchall():
        rows += [(f"load issue: {kind}", "note", count, example) for example in examples]
    for name in FINDINGS:
        found = runner.run(connection, Catalog(), planning.Request(name)).records()
        details = [describe(name, row) for row in found[:100]]
        rows += [(name, "suspect", len(found), detail) for detail in details] or [
            (name, "ok", 0, "none found")
        ]
    return Result(
        ("check", "status", "count", "detail"),
        rows,
        sign(connection, query="check"),
        about={"failed": any(row[1] == "error" for row in rows)},
    )
