"""A learner's path in a real browser, from `tensortutor lab` to marks from stock nbgrader."""

import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from browser_support import Notebook, jupyter_lab
from nbgrader.api import Gradebook
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    home = tmp_path_factory.mktemp("learner")
    with jupyter_lab(home, ("-m", "grader", "lab", "work")) as url:
        yield url, home / "work"


def cell_id(notebook, text):
    return notebook.page.evaluate(
        "text => window.jupyterapp.shell.currentWidget.content.widgets"
        ".find(cell => cell.model.sharedModel.getSource().startsWith(text)).model.id",
        text,
    )


def restart(notebook):
    notebook.page.evaluate(
        "async () => { await window.jupyterapp.shell.currentWidget.sessionContext.restartKernel() }"
    )


def test_lab_opens_on_the_course_map(lab, page):
    url, _ = lab
    page.goto(url())
    page.get_by_role("link", name="Indexing", exact=True).click()
    expect(page.get_by_role("heading", name="Integers and slices")).to_be_visible()


def test_wrong_then_right_then_graded_by_stock_nbgrader(lab, page, tmp_path):
    url, work = lab
    page.goto(url("lab/tree/02_indexing.ipynb?reset"))
    notebook = Notebook(page)
    picture = notebook.select(cell_id(notebook, "show.index(x)[:1, :2]"))
    expect(picture.locator("td[style*=background]").first).to_be_visible()  # still untrusted

    notebook.run("setup")
    notebook.run("last_column-answer")
    blank = notebook.run("last_column-check")
    expect(blank).to_contain_text("not attempted yet")
    expect(blank).not_to_contain_text("Traceback")

    for answer, verdict in (("x[-1]", "Wrong dimension"), ("x[:, -1]", "✓ Exercise 1")):
        notebook.type_into("last_column-answer", f"def last_column(x):\n    return {answer}")
        notebook.run("last_column-answer")
        expect(notebook.run("last_column-check")).to_contain_text(verdict)
    notebook.command("docmanager:save")

    course = tmp_path / "course"
    init = [sys.executable, "-m", "grader", "course", "init", course, "--chapters", "02"]
    subprocess.run(init, check=True)
    handed_in = course / "submitted" / "ada" / "02_indexing"
    handed_in.mkdir(parents=True)
    shutil.copy(work / "02_indexing.ipynb", handed_in)
    subprocess.run(
        [sys.executable, "-m", "nbgrader", "autograde", "02_indexing"], cwd=course, check=True
    )
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        grades = gradebook.find_submission_notebook("02_indexing", "02_indexing", "ada").grades
        assert {grade.name: grade.score for grade in grades if grade.score} == {
            "last_column-check": 1
        }


def test_run_all_gets_through_an_untouched_chapter_and_its_explorer_outlives_the_kernel(lab, page):
    url, work = lab
    shutil.copy(work / "02_indexing.ipynb", work / "copy.ipynb")
    page.goto(url("lab/tree/copy.ipynb?reset"))
    notebook = Notebook(page)
    notebook.command("notebook:run-all-cells")
    expect(notebook.select("progress")).to_contain_text("exercises pass")
    title = "Each sensor's own moments"
    notebook.select("progress").get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", name=title)).to_be_in_viewport()

    explorer = notebook.select(cell_id(notebook, "explore.index"))
    explorer.locator("input[type=text]").fill("1, :2, None")
    expect(explorer).to_contain_text("[2, 1, 4]")

    notebook.command("docmanager:save")
    restart(notebook)
    notebook.command("docmanager:save")
    page.reload()
    notebook = Notebook(page)
    explorer = notebook.select(cell_id(notebook, "explore.index"))
    expect(explorer).to_contain_text("Run this cell in Jupyter to change it")
    expect(explorer).not_to_contain_text("Error displaying widget")


def test_an_explorer_that_is_saved_with_its_widget_shows_no_error(lab, page):
    """As in a portable notebook. The server takes no widget out of a notebook that is not ours."""
    url, work = lab
    code = "from tensortutor import explore, transient\ntransient.widgets_are_saved = True\n"
    cell = nbformat.v4.new_code_cell(code + "explore.broadcast()", id="explorer")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), work / "alone.ipynb")
    page.goto(url("lab/tree/alone.ipynb?reset"))
    notebook = Notebook(page)
    output = notebook.run("explorer")
    expect(output).to_contain_text("If you see no explorer")
    expect(output.locator("input[type=text]").first).to_be_visible()

    notebook.command("docmanager:save")
    restart(notebook)
    page.reload()
    explorer = Notebook(page).select("explorer")
    expect(explorer).to_contain_text("model not found")
    expect(explorer.get_by_text("model not found")).to_be_hidden()
    explorer.get_by_text("If you see no explorer").click()
    expect(explorer.locator("details table").first).to_be_visible()


def test_from_release_1_through_a_mistake_the_worked_answer_and_a_restart(release1, page):
    work = release1 / "work"
    said = subprocess.run(
        [sys.executable, "-m", "grader", "lab", work, "--version"], capture_output=True, text=True
    )
    assert "tensortutor update" in said.stdout
    subprocess.run([sys.executable, "-m", "grader", "update", work], check=True)
    with jupyter_lab(release1, ("-m", "grader", "lab", "work")) as url:
        page.goto(url())
        expect(page.get_by_text(re.compile(r"^14 of \d+ exercises pass"))).to_be_visible()
        page.get_by_role("link", name="Indexing", exact=True).click()
        notebook = Notebook(page)
        expect(notebook.select("own-note")).to_contain_text("My note")
        expect(notebook.select("rows_of_class-prompt")).to_contain_text("Example")
        check = notebook.select("rows_of_class-check").locator(".cm-line")
        expect(check).to_have_text(
            ["import tensortutor", 'tensortutor.check_exercise("02_indexing", "rows_of_class")']
        )

        # The setup cell has not run, and the answer is the wrong one that release 1 saved.
        notebook.select("rows_of_class-answer")
        for _ in ("answer", "check"):
            page.keyboard.press("Shift+Enter")
        verdict = notebook.select("rows_of_class-check")
        expect(verdict).to_contain_text("The lesson:")
        expect(verdict).to_contain_text("✗ Exercise")
        notebook.select("rows_of_class-worked").get_by_role("link", name="Worked answer").click()
        worked = page.locator(".jp-MarkdownViewer", has_text="Why it works")
        expect(worked).to_contain_text("Another way to write it")
        answer = worked.locator("pre").first.inner_text()
        notebook.command("application:close")
        page.get_by_role("tab", name="02_indexing.ipynb").click()
        notebook.type_into("rows_of_class-answer", answer)
        notebook.run("rows_of_class-answer")
        expect(notebook.run("rows_of_class-check")).to_contain_text("✓ Exercise")
        notebook.command("docmanager:save")

        restart(notebook)
        lesson = notebook.run(cell_id(notebook, "show.index(x)[:1, :2]"))
        expect(lesson).to_contain_text("show is made by the first code cell")
        notebook.run("setup")
        lesson = notebook.run(cell_id(notebook, "show.index(x)[:1, :2]"))
        expect(lesson).to_contain_text("x is made by the cell that begins")
        expect(notebook.run("progress")).to_contain_text(re.compile(r"8 of \d+ exercises pass"))
        for cell in ("own-helper", "last_column-answer"):
            notebook.run(cell)
        expect(notebook.run("last_column-check")).to_contain_text("ending in return last(x, 1)")
        page.goto(url("lab/tree/README.md?reset"))
        expect(page.get_by_text(re.compile(r"^15 of \d+ exercises pass"))).to_be_visible()
        go_on = page.get_by_role("link", name=re.compile(r"^Exercise \d"))
        heading = go_on.inner_text()
        go_on.click()
        expect(page.get_by_role("heading", name=heading)).to_be_in_viewport()
