"""Putting things into groups: by a key, by the links among them, or along paths."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def grouped(items: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    """The values of each key. Both keep their order."""
    groups: dict[Key, list[Value]] = {}
    for key, value in items:
        groups.setdefault(key, []).append(value)
    return groups


def paths_of(nodes: Iterable[int], following: Mapping[int, int]) -> list[list[int]]:
    """The path from each node that follows none. No two nodes may lead to one. A circle is left out."""
    continued = set(following.values())
    paths = [[node] for node in nodes if node not in continued]
    for path in paths:
        while path[-1] in following:
            path.append(following[path[-1]])
    return paths


def connected_parts(size: int, links: Iterable[tuple[int, int, *tuple[object, ...]]]) -> list[int]:
    """Per node, a number that it shares with the nodes that it is connected to."""
    part = list(range(size))

    def root(node: int) -> int:
        while part[node] != node:
            part[node] = part[part[node]]
            node = part[node]
        return node

    for link in links:
        part[root(link[0])] = root(link[1])
    return list(map(root, range(size)))
