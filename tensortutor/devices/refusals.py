"""How the simulator says that something lies outside its model."""

from collections.abc import Callable
from typing import Any, NoReturn


class NotSimulated(RuntimeError):
    """This needs a real GPU: the simulator would have to invent the answer."""


def refuse(what: str, advice: str = "") -> NoReturn:
    advice = advice or "Run this on a real GPU, outside `simulate()`."
    raise NotSimulated(f"The CUDA simulator does not model {what}. {advice}")


def refusing(what: str, advice: str = "") -> Callable[..., NoReturn]:
    def stand_in(*args: Any, **kwargs: Any) -> NoReturn:
        refuse(what, advice)

    return stand_in
