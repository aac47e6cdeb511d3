"""Rhetorical Structure Theory trees, from RSTTool's .rs3 files."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

from sentpos.loader.cstnews.folder import BrokenLayerError, Folder, Rows, number, text_of
from sentpos.loader.files import File


@dataclass
class Node:
    """A unit or a group. In .rs3 a satellite hangs from its nucleus, though they are siblings."""

    id: int
    kind: str | None
    parent: int | None
    relation: str | None
    text: str | None
    is_satellite: bool = False
    depth: int = 0
    satellite_depth: int = 0
    core: set[int] = field(default_factory=set)  # the sentences under it, without its satellites


def read(folder: Folder, file: File) -> Rows:
    """The tree's nodes, and for the agreed tree each sentence's role in it."""
    document, nodes = folder.document_of(file), _nodes(folder, file)
    units = [node for node in nodes.values() if node.kind == "unit"]
    for unit, (first, last) in zip(
        units, folder.place(file, [u.text or "" for u in units]), strict=True
    ):
        if first and last:
            unit.core = set(range(first, last + 1))
        else:
            folder.unplaced(file, f"discourse unit {unit.id}")
    _walk(nodes)
    order = {unit.id: count for count, unit in enumerate(units, 1)}
    agreed = file in folder.files["rst"]
    version = re.sub(r".*_(\w+_versao)", r"\1", file.stem)
    for node in nodes.values():
        row = {
            "document_id": document,
            "node_id": node.id,
            "kind": node.kind,
            "parent_id": node.parent,
        }
        row |= {"relation": node.relation, "nuclearity": _nuclearity(node), "depth": node.depth}
        row |= {
            "satellite_depth": node.satellite_depth,
            "unit_number": order.get(node.id),
            "text": node.text,
        }
        row |= {
            "position": min(node.core, default=None),
            "last_position": max(node.core, default=None),
        }
        yield ("rst_nodes", row) if agreed else ("rst_versions", row | {"version": version})
    for position in sorted({p for unit in units for p in unit.core}) if agreed else ():
        top = _top(nodes, [unit for unit in units if position in unit.core], position)
        row = {"document_id": document, "position": position, "nuclearity": _nuclearity(top)}
        yield (
            "rst_sentences",
            row
            | {
                "relation": top.relation,
                "depth": top.depth,
                "satellite_depth": top.satellite_depth,
            },
        )


def _nodes(folder: Folder, file: File) -> dict[int, Node]:
    text = text_of(file)
    try:
        root = ElementTree.fromstring(text[text.find("<rst") :])  # which leaves out any DTD
    except ElementTree.ParseError as error:
        raise BrokenLayerError(f"it is not XML ({error})") from error
    multinuclear = {r.get("name") for r in root.iter("rel") if r.get("type") == "multinuc"}
    nodes: dict[int, Node] = {}
    for element in (e for e in root.iter() if e.tag in {"segment", "group"}):
        is_unit, parent = element.tag == "segment", element.get("parent")
        node = Node(
            number(element.get("id")),
            "unit" if is_unit else element.get("type") or None,
            number(parent) if parent else None,
            element.get("relname") if parent else None,
            " ".join((element.text or "").split()) if is_unit else None,
        )
        if nodes.setdefault(node.id, node) is not node:
            folder.issues.add(
                file.name, None, "repeated-unit", f"node {node.id} is repeated; kept once"
            )
    for node in nodes.values():
        node.is_satellite = node.parent is not None and node.relation not in {"span", *multinuclear}
    return nodes


def _walk(nodes: dict[int, Node]) -> None:
    """Work out depths from the roots down, then the sentences under each node from the leaves
    up."""
    children = defaultdict(list)
    for node in nodes.values():
        children[node.parent].append(node)
    order = list(children[None])
    for node in order:
        for child in children[node.id]:
            child.depth = node.depth + (not child.is_satellite)
            child.satellite_depth = node.satellite_depth + child.is_satellite
            order.append(child)
    if len(order) != len(nodes):
        raise BrokenLayerError("a node's parent is missing, or the tree has a cycle")
    whole: dict[int, set[int]] = {}
    for node in reversed(order):
        node.core = node.core.union(*(whole[c.id] for c in children[node.id] if not c.is_satellite))
        whole[node.id] = node.core.union(
            *(whole[c.id] for c in children[node.id] if c.is_satellite)
        )


def _top(nodes: dict[int, Node], units: list[Node], position: int) -> Node:
    """The highest node within the sentence above its most nuclear unit: its link leaves the
    sentence."""
    node = min(units, key=lambda unit: (unit.satellite_depth, unit.depth))
    while node.parent is not None and nodes[node.parent].core <= {position}:
        node = nodes[node.parent]
    return node


def _nuclearity(node: Node) -> str:
    return "satellite" if node.is_satellite else "nucleus"
