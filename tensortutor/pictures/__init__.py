"""Pictures of tensors: `show`, and the pieces from which other pictures are put together."""

from tensortutor.pictures.api import show
from tensortutor.pictures.grid import tensor_picture
from tensortutor.pictures.picture import Picture, side_by_side, stacked, text_picture

__all__ = ["Picture", "show", "side_by_side", "stacked", "tensor_picture", "text_picture"]
