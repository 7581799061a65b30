"""`%load_ext tensortutor`: explanations under failing cells, and the cell magics."""

from typing import Any

from tensortutor import cpp, freshness, project
from tensortutor.errors import card


def load_ipython_extension(ipython: Any) -> None:
    unload_ipython_extension(ipython)
    watch = freshness.CellWatch(ipython.user_ns)
    ipython.events.register("pre_run_cell", watch.before)
    ipython.events.register("post_run_cell", watch.after)
    card.register(ipython)
    cpp.register(ipython)
    project.register(ipython)

    def watch_cell(line: str, cell: str) -> Any:
        """Run this cell, and report its silent bugs."""
        from tensortutor.watching.magic import run_cell

        __tracebackhide__ = True  # IPython leaves this frame out of a traceback.
        return run_cell(ipython, line, cell)

    ipython.register_magic_function(watch_cell, "cell", "watch")


def unload_ipython_extension(ipython: Any) -> None:
    card.unregister(ipython)
    # Found by module, not identity, so that a copy from before a reload goes too.
    for event in ("pre_run_cell", "post_run_cell"):
        for callback in list(ipython.events.callbacks[event]):
            if getattr(callback, "__module__", None) in (__name__, freshness.__name__):
                ipython.events.unregister(event, callback)
