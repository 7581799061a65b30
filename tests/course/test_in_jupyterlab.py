import re
import zipfile

import pytest
from browser_support import jupyter_lab
from course_support import QUIZ, RIGHT, answered, exported, run, write
from nbgrader.utils import get_username
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.browser]

PATIENCE = {"timeout": 120_000}


def open_panel(page, url, command):
    page.goto(url("lab"))
    page.wait_for_function("name => window.jupyterapp?.commands.hasCommand(name)", arg=command)
    page.evaluate("async () => { await window.jupyterapp.restored }")
    page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", command)


def test_assignment_list_and_formgrader(course, tmp_path, page):
    # Formgrader's pages ask for MathJax from the network.
    page.context.route(re.compile("^https://"), lambda route: route.abort())
    student = get_username()
    roster = write(tmp_path / "roster.csv", f"id,name\n{student},Sam Student\n")
    run(
        "course",
        "init",
        course,
        "--exchange",
        tmp_path / "exchange",
        "--roster",
        roster,
        "--due",
        "13=none",
    )
    run("course", "handout", course, "--out", tmp_path / "handout.zip")
    settings = zipfile.ZipFile(tmp_path / "handout.zip").read("maths/notebooks/nbgrader_config.py")
    work = write(tmp_path / "work" / "nbgrader_config.py", settings).parent

    with jupyter_lab(work) as url:
        open_panel(page, url, "nbgrader:open-assignment-list")
        page.locator("#released_assignments_list").get_by_role("button", name="Fetch").click()
        fetched = page.locator("#fetched_assignments_list")
        fetched.locator("a.assignment-notebooks-link").click()
        write(work / QUIZ / f"{QUIZ}.ipynb", answered(course, **RIGHT))
        fetched.get_by_role("button", name="Validate").click()
        expect(page.locator(".jp-Dialog")).to_contain_text("passes all the tests", **PATIENCE)
        page.locator(".jp-Dialog").get_by_role("button", name="OK").click()
        fetched.get_by_role("button", name="Submit").click()
        handed_in = page.locator("#submitted_assignments_list")
        expect(handed_in).to_contain_text("UTC", **PATIENCE)

        run("course", "collect", course, QUIZ)
        run("course", "grade", course)
        mark_by_hand(course, page.context.new_page())
        assert exported(course)[student]["score"] == "9.5"
        run("course", "feedback", course, "--release")

        handed_in.get_by_role("button", name="Fetch Feedback").click()
        expect(handed_in).to_contain_text("view feedback", **PATIENCE)

    (feedback,) = (work / QUIZ / "feedback").glob("*/*.html")
    page.goto(feedback.as_uri())
    expect(page.locator(".total")).to_have_text("9.5 of 10 points")
    expect(page.locator(".comment")).to_have_text("Say which two.")


def mark_by_hand(course, page):
    with jupyter_lab(course) as url:
        open_panel(page, url, "nbgrader:open-formgrader")
        formgrader = page.frame_locator("iframe")
        formgrader.get_by_text("Manual Grading").click()
        cells = formgrader.locator("#main-table td")
        cells.get_by_text(QUIZ).click()
        expect(formgrader.get_by_text("Notebook ID")).to_be_visible(**PATIENCE)
        cells.get_by_text(QUIZ).click()
        cells.get_by_text("Submission #1").click()
        score, comment = (
            formgrader.locator("input#why-answer"),
            formgrader.locator("#why-answer-comment"),
        )
        # The automatic mark and comment show as placeholders once the page has loaded them.
        expect(formgrader.locator("input#double-check")).to_have_attribute(
            "placeholder", "4", **PATIENCE
        )
        expect(comment).to_have_attribute("placeholder", re.compile("."), **PATIENCE)
        for field, value, saved in [
            (score, "1.5", "grade"),
            (comment, "Say which two.", "comment"),
        ]:
            with page.expect_response(f"**/formgrader/api/{saved}/*") as response:
                field.fill(value)
                field.blur()
            assert response.value.ok
        page.close()
