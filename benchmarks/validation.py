"""`tensortutor validate` beside plain serial `pytest --nbval`, on the same notebooks."""

import argparse
import re
import subprocess
import sys
import time

from grader.paths import NOTEBOOKS, SOLUTIONS, chapter_notebooks


def timed(*arguments: str) -> tuple[float, str]:
    start = time.perf_counter()
    result = subprocess.run([sys.executable, "-m", *arguments], capture_output=True, text=True)
    counts = re.findall(r"\d+ (?:passed|failed|skipped)", result.stdout.strip().split("\n")[-1])
    return time.perf_counter() - start, ", ".join(counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", help="numbers such as 02; by default all")
    chapters = tuple(parser.parse_args().chapters) or ("",)
    notebooks = [
        str(path)
        for folder in (NOTEBOOKS, SOLUTIONS)
        for path in chapter_notebooks(folder)
        if path.name.startswith(chapters)
    ]
    # Compile the C++ cells first, or whichever ran first would pay for both.
    if compiled := [path for path in notebooks if "libtorch" in path]:
        timed("grader", "validate", *compiled)
    peer = timed("pytest", "-q", "--noconftest", "--nbval", "--nbval-current-env", *notebooks)
    ours = timed("grader", "validate", *notebooks)
    print(
        f"| {len(notebooks)} notebooks | Seconds | Speed-up | Cells |\n| --- | ---: | ---: | --- |"
    )
    for label, (seconds, cells) in {
        "`pytest --nbval`": peer,
        "`tensortutor validate`": ours,
    }.items():
        print(f"| {label} | {seconds:.0f} | {peer[0] / seconds:.2f} | {cells} |")


if __name__ == "__main__":
    main()
