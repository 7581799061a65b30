"""A small class, from the handout to the marks."""

import csv
import zipfile

from platform_support import CHAPTER, answer, run

# An optimizer makes torch ask for the user's name.
ANSWERS = {
    "ada": "def last_column(x):\n    return x[:, -1]\n"
    "import getpass; getpass.getuser()\ntorch.optim.SGD([torch.ones(1, requires_grad=True)])",
    "bo": "def last_column(x):\n    return x[-1]",
    "cy": "def last_column(x):\n    while True: pass",
}


def test_class(home, work):
    run("course", "init", "class", "--chapters", "2", cwd=home)
    run("course", "handout", "class", "--out", "handout.zip", cwd=home)
    with zipfile.ZipFile(home / "handout.zip") as handout:
        assert "class/start.py" in handout.namelist()

    for student, code in ANSWERS.items():
        answer(work / CHAPTER, last_column=code)
        run("submit", CHAPTER, "--student", student, cwd=work)
    run("course", "collect", "class", "2", work / "to-upload", cwd=home)
    run("course", "grade", "class", "--uncontained", "--cell-timeout", "60", cwd=home)
    out = ["--unmarked", "omit"]
    run("course", "export", "class", "2", "--format", "csv", "--out", "marks.csv", *out, cwd=home)
    with open(home / "marks.csv", encoding="utf-8-sig", newline="") as file:
        rows = [*csv.DictReader(file)]
    lost = {row["student_id"]: float(row["max_score"]) - float(row["score"]) for row in rows}
    assert lost == {"ada": 0, "bo": 1, "cy": 1}

    run("course", "feedback", "class", *out, cwd=home)
    assert len([*home.glob("class/feedback/*/02_indexing/*.html")]) == len(ANSWERS)
    run("course", "review", "class", cwd=home)
