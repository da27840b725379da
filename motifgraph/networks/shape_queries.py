"""`ShapeQuery` is offered beside `GraphQuery`, and from here so that a search by graph does not load it."""

from motifgraph.search.by_shape import ShapeQuery

__all__ = ["ShapeQuery"]
