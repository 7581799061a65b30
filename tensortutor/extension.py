"""`%load_ext tensortutor`: explanations under failing cells, and the `%%cpp` magic."""

import inspect
from typing import Any

from tensortutor import cpp
from tensortutor.errors import diagnose

_EVENT = "post_run_cell"


def load_ipython_extension(ipython: Any) -> None:
    unload_ipython_extension(ipython)
    ipython.events.register(_EVENT, _explain_failure)
    cpp.register(ipython)


def unload_ipython_extension(ipython: Any) -> None:
    # Found by module, not identity, so that a copy from before a reload goes too.
    for callback in list(ipython.events.callbacks[_EVENT]):
        if getattr(callback, "__module__", None) == __name__:
            ipython.events.unregister(_EVENT, callback)


def _explain_failure(result: Any) -> None:
    error = getattr(result, "error_in_exec", None)
    if error is None or inspect.getattr_static(error, "explained", False) is True:
        return
    explanation = diagnose(error)
    if explanation is not None:
        from IPython.display import display

        from tensortutor.errors.card import as_html

        display({"text/plain": str(explanation), "text/html": as_html(explanation)}, raw=True)
