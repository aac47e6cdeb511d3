"""The data of the report's explorer."""

from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries.engine.catalog import Catalog
from sentpos.schema.inspection import has_long_documents
from sentpos.study import excerpt
from sentpos.study.curves import Curves


def explorer(connection: Connection, catalog: Catalog, with_text: bool) -> dict[str, Any]:
    """Its views, and the sample of sentences behind them."""
    names = ["aligned-once", "aligned-all", "words"]
    if connection.execute("from keywords limit 1").fetchone():
        names.append("keywords")
    names += {q.name: q for q in catalog.all() if q.kind == "policy" and not q.is_ours}
    curves = Curves(connection, catalog, names, with_text)
    curves.score()
    scored = {series.policy for series in curves.series}
    return {
        "policies": {name: catalog.find(name).purpose for name in names if name in scored},
        "axes": list(curves.axes),
        "firstAxis": "normalized" if has_long_documents(connection) else "absolute",
        "sets": list(curves.sets),
        "groupings": list(curves.groupings),
        "views": curves.views(),
        "sample": excerpt.excerpt(connection, curves),
        "steps": list(curves.steps),
    }
