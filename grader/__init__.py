"""Handles notebook files from outside: building, validating, scoring and running a class."""

import sys

# jsonschema loads this optional grammar for a format that notebooks never use. It takes longer to
# import than the rest of nbgrader together, so every command would start seconds later.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
