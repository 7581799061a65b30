"""A code cell that holds packed data, folded so that only a line of words shows."""

FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form", "_kg_hide-input": True}


def with_label(label: str, code: str) -> str:
    """JupyterLab shows the first line of a folded cell, and Colab its @title."""
    return f"# {label}\n# @title {label}\n{code}"
