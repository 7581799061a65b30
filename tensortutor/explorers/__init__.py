"""Live pictures: type an index or a shape and see the result."""

from tensortutor.explorers.api import explore

__all__ = ["explore"]
