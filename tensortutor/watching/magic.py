"""`%%watch`."""

import ast
from typing import Any


def run_cell(ipython: Any, line: str, cell: str) -> Any:
    """Run the cell here, not with `run_cell`, so that an error fails the outer cell as usual."""
    from IPython.core.error import UsageError

    from tensortutor.watching.watcher import watch

    __tracebackhide__ = True
    if line.strip() not in ("", "--every-step"):
        raise UsageError(f"The only option of %%watch is --every-step, not {line.strip()}.")
    # The first line keeps the line numbers those of the cell.
    source = ipython.transform_cell(f"# %%watch\n{cell}")
    file = ipython.compile.cache(source, ipython.execution_count - 1)
    tree = ast.parse(source, file)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    with watch(every_step=bool(line.strip())):
        exec(compile(tree, file, "exec"), ipython.user_ns)
        if isinstance(last, ast.Expr):
            return eval(compile(ast.Expression(last.value), file, "eval"), ipython.user_ns)
