"""Lay out an entity's identifiers as a tree that grows from the strongest."""

from collections import Counter
from dataclasses import dataclass

from nexus_assets.api.identity import Identity, Link
from nexus_assets.api.links import Identifier

_MOST_DRAWN = 12
_MOST_CONFLICTS_DRAWN = 5


@dataclass(eq=False)
class Node:
    """Where there is room, a node stands at its `depth` and `level`. Elsewhere each has a line, in `order`."""

    type: str
    value: str
    kind: str
    entity_id: str | None = None
    """Of another entity, if it holds the identifier."""
    depth: int = 0
    level: float = 0
    order: int = 0


@dataclass(frozen=True)
class Edge:
    start: Node
    end: Node
    kind: str


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    columns: int
    levels: int


def lay_out(identity: Identity) -> Graph:
    """Identifiers that would crowd the picture are drawn as one node for each type."""
    drawn = identity.identifiers[:_MOST_DRAWN]
    nodes = {each.label: _node(each, "shared" if each.shared else each.strength) for each in drawn}
    root = nodes[drawn[0].label]
    edges = [
        Edge(nodes[link.anchor.label], nodes[link.identifier.label], _kind(link))
        for link in identity.links
        if link.anchor.label in nodes and link.identifier.label in nodes
    ]
    for name, count in (Counter(identity.counts) - Counter(each.identifier_type for each in drawn)).items():
        nodes[name] = Node(name, f"{count:,} more", "more")
        edges.append(Edge(root, nodes[name], "more"))
    for conflict in identity.conflicts[:_MOST_CONFLICTS_DRAWN]:
        own = nodes.get(conflict.identifier.label) or nodes[conflict.identifier.identifier_type]
        other = _node(conflict.other, "shared" if conflict.is_other_shared else "outside")
        other.entity_id = conflict.other_entity.entity_id if conflict.other_entity else None
        kind = "shared" if conflict.rule == "shared_identifier" else "refused"
        edges.append(Edge(own, nodes.setdefault(conflict.other.label, other), kind))
    if (rest := identity.conflict_count - _MOST_CONFLICTS_DRAWN) > 0:
        edges.append(Edge(root, Node("links not followed", f"{rest:,} more", "more"), "refused"))
    placed, levels = _place(root, edges)
    return Graph(placed, list(map(_outwards, edges)), max(node.depth for node in placed) + 1, levels)


def _kind(link: Link) -> str:
    return "override" if link.is_override else "link" if link.score is None else "match"


def _outwards(edge: Edge) -> Edge:
    start, end = sorted((edge.start, edge.end), key=lambda node: (node.depth, node.order))
    return Edge(start, end, edge.kind)


def _node(identifier: Identifier, kind: str) -> Node:
    return Node(identifier.identifier_type, identifier.identifier_value, kind)


def _place(root: Node, edges: list[Edge]) -> tuple[list[Node], int]:
    """Each leaf gets a level of its own, and a parent stands half way between its first and last child."""
    children: dict[Node, list[Node]] = {root: []}
    reached = [root]
    for node in reached:
        for edge in edges:
            other = edge.end if edge.start is node else edge.start if edge.end is node else None
            if other and other not in children:
                other.depth, children[other] = node.depth + 1, []
                children[node].append(other)
                reached.append(other)
    placed: list[Node] = []

    def visit(node: Node, level: int) -> int:
        node.order = len(placed)
        placed.append(node)
        if not children[node]:
            node.level = level
            return level + 1
        for child in children[node]:
            level = visit(child, level)
        node.level = (children[node][0].level + children[node][-1].level) / 2
        return level

    return placed, visit(root, 0)
