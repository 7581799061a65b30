"""What follows `%%cpp` on a cell's first line."""

import math
import re
from dataclasses import dataclass, replace


class BadOption(ValueError):
    pass


@dataclass(frozen=True)
class Options:
    optimise: str = "-O0"
    sanitize: bool = False
    timeout: float = 20.0


def parse_options(line: str) -> Options:
    options = Options()
    words = iter(re.split(r"#|//", line)[0].replace("--timeout=", "--timeout ").split())
    for word in words:
        if re.fullmatch("-O[0-3]", word):
            options = replace(options, optimise=word)
        elif word in ("--sanitize", "--sanitise", "-fsanitize=address"):
            options = replace(options, sanitize=True)
        elif word == "--timeout":
            options = replace(options, timeout=_seconds(next(words, "")))
        else:
            raise BadOption(
                f"%%cpp does not know {word!r}. Its options are -O1, -O2, -O3, --sanitize and "
                "--timeout SECONDS, and the code starts on the next line."
            )
    return options


def _seconds(word: str) -> float:
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", word):
        raise BadOption("--timeout needs a number of seconds, as in `%%cpp --timeout 60`.")
    return float(word) or math.inf
