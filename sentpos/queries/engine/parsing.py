"""What a piece of SQL reads, from DuckDB's own parser."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sentpos.errors import QueryError

SERIALIZE = "select json_serialize_sql(?, skip_null := true, skip_empty := true)"
WHOLE_TREE = "select json_serialize_sql(?)"

_parsed: dict[str, "Sql"] = {}


@dataclass(frozen=True)
class Sql:
    """One select statement."""

    pieces: tuple[str, ...]  # text, a parameter's name, text, and so on
    tables: tuple[str, ...]  # the unqualified names that it reads and does not define
    columns: frozenset[str]

    @property
    def parameters(self) -> set[str]:
        """The names of its `$name` parameters."""
        return set(self.pieces[1::2])

    def bound(self, expression: Callable[[str], str]) -> str:
        """The text, with an expression in the place of each parameter."""
        return "".join(expression(p) if n % 2 else p for n, p in enumerate(self.pieces))


def tokens(text: str) -> list[str]:
    """A text's tokens, without its comments."""
    return [token.strip() for token, is_comment in _tokens(text) if not is_comment]


def _tokens(text: str) -> list[tuple[str, bool]]:
    """Each token with the space after it, and whether it is a comment. DuckDB counts bytes."""
    data = text.encode()
    spans = pairwise([*duckdb.tokenize(text), (len(data), None)])
    return [(data[a:b].decode(), kind == duckdb.token_type.comment) for (a, kind), (b, _) in spans]


def parse(connection: Connection, text: str) -> Sql:
    """Parse a select statement, which may end in a semicolon."""
    if text not in _parsed:
        _parsed[text] = _parse(connection, text)
    return _parsed[text]


def conjuncts(connection: Connection, condition: str) -> list[str]:
    """The conditions that `and` joins in this one."""
    tree = json.loads(
        connection.execute(WHOLE_TREE, [f"select (\n{condition}\n)"]).fetchall()[0][0]
    )
    columns = [] if tree["error"] else tree["statements"][0]["node"].get("select_list", [])
    if len(columns) != 1 or columns[0]["type"] != "CONJUNCTION_AND":
        return [condition]
    parts, children = [], columns[0]["children"]
    for child in children:
        columns[:] = [child]
        (sql,) = connection.execute("select json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()
        parts.append(sql[0].removeprefix("SELECT "))
    return parts


def _parse(connection: Connection, text: str) -> Sql:
    tree = json.loads(connection.execute(SERIALIZE, [text]).fetchall()[0][0])
    if tree.get("error_type") == "parser":
        raise QueryError(f"the SQL does not parse: {tree['error_message']}.")
    if len(tree.get("statements", ())) != 1:
        raise QueryError("a query is one select statement, and a pivot in it needs an `in` list.")
    tables: list[str] = []
    columns = set()
    for node, defined in _walk(tree):
        if node.get("class") == "COLUMN_REF":
            columns.add(node["column_names"][-1].lower())
        tables += [name for name in _tables(connection, node) if name not in defined]
    # The tree does not say where each parameter stands, but the tokens do.
    pieces, found = [""], iter(_tokens(text))
    for token, _ in found:
        if token.strip() == ";":
            break
        if token == "$":
            name, _ = next(found)
            pieces += [name.rstrip().strip('"'), name[len(name.rstrip()) :]]
        else:
            pieces[-1] += token
    return Sql(tuple(pieces), tuple(dict.fromkeys(tables)), frozenset(columns))


def _tables(connection: Connection, node: dict[str, Any]) -> Iterator[str]:
    if node.get("type") == "BASE_TABLE" and "schema_name" not in node:
        yield node["table_name"].lower()
    elif node.get("type") == "TABLE_FUNCTION":  # estimate and query_table take a name as text
        for inner, _ in _walk(node["function"]):
            # A constant has either form, by the storage version that the connection writes.
            if isinstance(text := inner.get("text", inner.get("value")), str):
                is_query = node["function"].get("function_name") == "query"
                yield from parse(connection, text).tables if is_query else [text.lower()]


def _walk(tree: Any) -> Iterator[tuple[dict[str, Any], frozenset[str]]]:
    """Every node, with the names that `with` clauses have defined where it stands."""
    stack: list[tuple[Any, frozenset[str]]] = [(tree, frozenset())]
    while stack:
        node, defined = stack.pop()
        if isinstance(node, dict):
            defined |= {node["cte_name"].lower()} if "cte_name" in node else set()
            for entry in node.get("cte_map", {}).get("map", ()):
                stack.append((entry["value"], defined))
                defined |= {entry["key"].lower()}
            yield node, defined
            node = [child for key, child in node.items() if key != "cte_map"]
        stack += [(child, defined) for child in node if isinstance(child, dict | list)]
