"""Element-wise operations."""

from tensortutor.errors.rule import Rules

rules = Rules()

rules.add(
    "broadcast-mismatch",
    r"size of tensor a \((\d+)\) must match the size of tensor b \((\d+)\)",
    "Shapes are lined up from the right, and sizes {0} and {1} meet. They must be equal or 1.",
    "Add a size-1 dimension with `unsqueeze` so that the right sizes line up.",
)
