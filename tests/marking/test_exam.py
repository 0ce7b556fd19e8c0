"""A whole exam, marked in Chromium by two people, through a crash."""

import csv

from playwright.sync_api import expect

from kmeans_course.authoring import generated_work
from kmeans_course.commands.batch import grade
from kmeans_course.commands.markers import Markers
from kmeans_course.gradebook.sheets import submissions
from kmeans_course.lms.export import export
from kmeans_course.marking.command import mark
from tests.marking.classes import LAB, exam, exam_course, hand_in
from tests.marking.served import Served, new_page, on_screen, press, saved, settled

SMALL = {"width": 640, "height": 400}  # there is less to paint
RUBRIC = "Rubric\n- [1] Has the main idea.\n- [1] Is complete."


def has_rubric(cell):
    return int(cell[1:]) % 4 != 0


def scheme(number):
    return RUBRIC if has_rubric(f"q{number}") else "Two marks."


class Script:
    """Gives each answer on screen the mark that it got in the real exam."""

    def __init__(self, course, expected):
        with course.gradebook() as gradebook:
            self.students = {
                row.id: row.student_id for row in gradebook.db.execute(submissions(LAB))
            }
        self.expected, self.seen = expected, []

    def mark(self, page, most=1000):
        """Until the overview comes up again."""
        while most:
            if shown := on_screen(page):
                cell, alias = shown
                marks = self.expected[self.students[alias], cell]
                by_rubric = [["0"], ["1", "Enter"], ["+"]][marks]
                press(page, *(by_rubric if has_rubric(cell) else [str(marks), "Enter"]))
                self.seen.append(shown)
                most -= 1
            elif page.locator("#finished").is_visible():
                press(page, "Enter")
            else:
                return


def test_two_markers_and_a_killed_server_leave_every_mark_in_the_export(tmp_path, browser):
    questions = exam()
    expected = {
        (each["student"], f"q{n}"): each["mark"]
        for n, asked in enumerate(questions, 1)
        for each in asked["answers"]
    }
    assert len(expected) == 663
    course, answers = exam_course(tmp_path / "course", questions, scheme)
    for student, own in answers.items():
        hand_in(course, student, generated_work.submission(course.master(LAB), own))
    assert grade(course, LAB, markers=Markers(1)).ok
    mark(course, LAB, share=["Offline", "Online"])
    script = Script(course, expected)

    with Served(course) as server:
        page = server.open(browser, "Online", viewport=SMALL)
        press(page, "Enter")
        script.mark(page, most=100)
        press(page, "]")  # to a question with enough answers left to go on with
        script.mark(page, most=4)
        saved(page)
        server.kill()
        script.mark(page, most=6)
        expect(page.locator("#problem")).to_contain_text("6 marks kept in this browser")
        context = page.context
        page.close()
        server.start()
        page = new_page(context)
        page.goto(f"{server.url}/mark/{LAB}")
        press(settled(page), "Enter")
        script.mark(page)
        saved(page)
        server.kill()
    assert not page.errors

    offline = browser.new_context(viewport=SMALL, offline=True)
    for most in 50, 1000:
        page = new_page(offline)
        page.goto((course.root / "marking" / f"{LAB}-Offline.html").as_uri())
        press(settled(page), "Enter")
        script.mark(page, most)
        with page.expect_download() as download:
            page.locator("#download").click()
        download.value.save_as(tmp_path / f"{most}.json")
        assert not page.errors
        page.close()
    assert len(script.seen) == len(set(script.seen))

    summary = mark(course, LAB, imports=[tmp_path / "1000.json", tmp_path / "50.json"])
    assert summary.ok and summary.lines[-1] == "quiz: everything is marked."
    assert export(course, LAB).ok
    with (course.root / "export" / LAB / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    with course.gradebook() as gradebook:
        for (student, cell), marks in expected.items():
            assert float(rows[student][cell]) == marks
        for student in answers:
            total = sum(marks for (who, _), marks in expected.items() if who == student)
            assert gradebook.find_submission(LAB, student).score == total
