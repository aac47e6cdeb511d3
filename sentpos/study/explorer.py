"""The data of the report's explorer."""

from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sentpos.queries.engine import sets
from sentpos.queries.engine.catalog import Catalog
from sentpos.queries.engine.sets import SummarySet
from sentpos.schema.inspection import has_long_documents
from sentpos.study.asking import Known
from sentpos.study.curves import Curves
from sentpos.study.excerpt import Excerpt
from sentpos.study.link_types import LINK_TYPES


def explorer(
    connection: Connection, catalog: Catalog, with_text: bool, known: Known
) -> dict[str, Any]:
    """Its views, and the sample of sentences behind them. Its plain curves go into `known` too."""
    names = ["aligned-once", "aligned-all", "words"]
    if connection.execute("from keywords limit 1").fetchone():
        names.append("keywords")
    names += {q.name: q for q in catalog.all() if q.kind == "policy" and not q.is_ours}
    curves = Curves(connection, catalog, names, with_text, known)
    sample, views = Excerpt(connection, curves), list[dict[str, Any]]()
    for scores in curves.tables():
        views += curves.views(scores)
        sample.take(scores)
    first_axis = "normalized" if has_long_documents(connection) else "absolute"
    menus = {  # the usual choice comes first
        "policy": names,
        "axis": [first_axis, *curves.axes],
        "set": list(curves.sets),
        "by": ["", *curves.groupings],
    }
    for menu, values in menus.items():
        offered = {view[menu] for view in views}
        menus[menu] = [value for value in dict.fromkeys(values) if value in offered]
    shuffled = sets.of_order(connection, shuffled=True)
    policies = {name: catalog.find(name) for name in menus["policy"]}
    return {
        "menus": menus,
        "policies": {
            name: {"purpose": query.purpose, "unit": query.unit} for name, query in policies.items()
        },
        "sets": [_set(one) | {"isShuffled": one.name in shuffled} for one in curves.sets.values()],
        "linkTypes": LINK_TYPES,
        "views": views,
        "sample": sample.data(),
        "steps": list(curves.steps),
    }


def _set(one: SummarySet) -> dict[str, Any]:
    """A set's default link method, which is the explorer's, and how much of the set it covers."""
    method, examined = (one.methods[0], one.examined[0]) if one.methods else (None, 0)
    facts = {"name": one.name, "size": one.size, "hasAudit": one.has_audit}
    return facts | {"method": method, "examined": examined}
