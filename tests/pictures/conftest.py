import warnings
from types import SimpleNamespace

import pytest
from pictures_support import Page


@pytest.fixture
def notebook(monkeypatch):
    """Runs a call as a notebook would, and returns the single output that it displays."""
    import IPython.display

    outputs = []
    monkeypatch.setattr(IPython, "get_ipython", object)
    monkeypatch.setattr(IPython.display, "display", lambda bundle, raw: outputs.append(bundle))

    def run(call, /, *args, **kwargs):
        with warnings.catch_warnings(action="error"):
            assert call(*args, **kwargs) is None
        bundle = outputs.pop()
        assert not outputs
        page = Page(bundle["text/html"])
        return SimpleNamespace(
            bundle=bundle,
            html=bundle["text/html"],
            text=bundle["text/plain"],
            tables=page.tables,
            rows=page.rows,
            tags=page.tags,
        )

    return run
