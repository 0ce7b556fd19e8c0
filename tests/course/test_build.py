"""`build` publishes only a sound release."""

import base64
import io

import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from nbgrader.apps import NbGraderAPI

from kmeans_course.authoring.build import build
from kmeans_course.authoring.init import init
from kmeans_course.authoring.leaks import leaks
from kmeans_lib.errors import InputError
from tests.course import mini
from tests.course.mini import LAB, cell, edit_master


def replace_in(name, old, new):
    def change(notebook):
        assert old in cell(notebook, name).source
        cell(notebook, name).source = cell(notebook, name).source.replace(old, new)

    return change


def paste(text):
    return lambda notebook: notebook.cells.append(new_markdown_cell(text))


def lesson(code):
    setup = new_code_cell("from kmeans_lib.checks import waiting")
    return lambda notebook: notebook.cells.extend([setup, new_code_cell(code)])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (replace_in("gap", "np.sqrt", "abs"), "the master fails gap-values"),
        (
            lambda nb: cell(nb, "gap-values").update(source="pass"),
            "blank notebook passes gap-values",
        ),
        (replace_in("gap-values", "case = ", "case = undefined, "), "raised NameError"),
        (replace_in("gap-values", "HIDDEN TESTS", "hidden test"), "is a marker mistyped"),
        (replace_in("gap", "    ### END SOLUTION", ""), "no end solution statement"),
        (paste(mini.BODIES["cost"][1]), "holds the solution of cost"),
        (lambda nb: nb.metadata.update(note=mini.SCHEME), "holds the marking scheme of why"),
        (lesson("with waiting():\n    radius(1)"), "solved lesson, the cell that begins `radius"),
        (lesson("gap([0], [1])"), "blank lesson, the cell that begins `gap([0], [1])` raised Not"),
        (paste("It earns {{marks wyh}}."), "Did you mean why?"),
        (paste(mini.SCHEME), "holds the marking scheme of why"),
        (
            paste(mini.check_cell("cost").source.replace("HIDDEN", "")),
            "hidden tests of cost-values",
        ),
    ],
)
def test_an_unsound_master_leaves_the_previous_release(small, change, cause):
    previous = small.release(LAB) / "mini.ipynb"
    previous.parent.mkdir(parents=True)
    previous.write_bytes(b"previous")
    edit_master(small, change)
    outcome = build(small)
    assert not outcome.ok
    assert cause in "\n".join(outcome.lines)
    assert previous.read_bytes() == b"previous"
    assert not (small.root / "bundles").exists()


@pytest.mark.parametrize("failures", [1, 100])
def test_a_kernel_that_does_not_start_is_tried_again_and_then_named(small, monkeypatch, failures):
    execute, errors = NotebookClient.execute, iter([RuntimeError("It died.")] * failures)

    def unreliable(client, **options):
        if error := next(errors, None):
            raise error
        return execute(client, **options)

    monkeypatch.setattr(NotebookClient, "execute", unreliable)
    assert ("verified" if failures == 1 else "did not start: It died.") in build(small).lines[-1]


def test_work_done_in_the_release_folder_is_kept(small):
    (notebook := small.release(LAB) / "mini.ipynb").parent.mkdir(parents=True)
    notebook.write_bytes(worked := b'{"cells": [{"execution_count": 3}]}')
    assert build(small).ok and build(small).ok
    assert [path.read_bytes() for path in small.root.glob("kept/*/*")] == [worked]


def test_held_back_data_is_found_in_any_form(small):
    rng = np.random.default_rng(0)
    labels, images = rng.integers(10, size=500), rng.integers(256, size=(40, 64))
    (hidden := small.source(LAB) / "hidden").mkdir()
    np.savez(hidden / "truth.npz", labels=labels, images=images)
    files = {name: io.BytesIO() for name in ("a.npz", "b.txt", "c.npy", "few.npy")}
    np.savez_compressed(files["a.npz"], anything=labels.astype(float))
    np.savetxt(files["b.txt"], labels)
    np.save(files["c.npy"], images[::-1] / 255)
    np.save(files["few.npy"], labels[:100])
    found = leaks(small.master(LAB), {name: file.getvalue() for name, file in files.items()})
    assert [leak.split()[0] for leak in found] == ["a.npz", "b.txt", "c.npy"]


def test_what_was_pasted_or_run_in_a_master_is_not_released(small):
    secret, shown = (base64.b64encode(bytes([n]) * 90).decode() for n in (1, 2))

    def change(notebook):
        cell(notebook, "why").source += "\n\n![](attachment:a.png)"
        cell(notebook, "why").attachments = {"a.png": {"image/png": secret}}
        cell(notebook, "end").source += "\n\n![](attachment:my%20figure.png)"
        pasted = {"my figure.png": shown, "deleted.png": secret}
        cell(notebook, "end").attachments = {n: {"image/png": data} for n, data in pasted.items()}
        cell(notebook, "gap").outputs = [new_output("stream", text=mini.SCHEME)]
        notebook.metadata.widgets = {"state": mini.SCHEME}

    edit_master(small, change)
    summary = build(small)
    assert summary.ok, summary.lines
    for path in (small.release(LAB) / "mini.ipynb", small.root / "handouts" / "mini.html"):
        text = path.read_text("utf-8")
        assert shown in text and secret not in text and mini.SCHEME not in text
        assert "BEGIN" not in text and mini.BODIES["gap"][1][15:30] not in text
    assert "check(" not in (small.root / "handouts" / "mini.html").read_text("utf-8")
    solutions = (small.root / "solutions" / "mini.html").read_text("utf-8")
    assert secret in solutions and mini.SCHEME in solutions


def test_a_rubric_below_the_solutions_markers_is_not_released(small):
    rubric = "**Rubric**\n- [2] Names both."
    source = f"### BEGIN SOLUTION\n{mini.SCHEME}\n### END SOLUTION\n\nBe brief.\n\n{rubric}"
    edit_master(small, lambda notebook: cell(notebook, "why").update(source=source))
    summary = build(small)
    assert summary.ok, summary.lines
    released = (small.release(LAB) / "mini.ipynb").read_text("utf-8")
    assert "Be brief." in released and "Names both" not in released


def test_a_picture_that_only_a_model_answer_links_to_is_refused(small):
    (small.source(LAB) / "worked.png").write_bytes(b"\x89PNG\0")
    edit_master(small, replace_in("why", "One mark", "![](worked.png) One mark"))
    assert "worked.png is shown only by a model answer" in "\n".join(build(small).lines)


def test_formgraders_generate_is_the_same_build(tmp_path, monkeypatch):
    small = mini.make_course(tmp_path)
    monkeypatch.chdir(small.root)

    def generate():
        return NbGraderAPI(small.directory, config=small.config).generate_assignment(LAB)

    assert generate()["success"] and (small.root / "bundles" / "mini.zip").exists()
    released = (small.release(LAB) / "mini.ipynb").read_bytes()
    edit_master(small, replace_in("gap", "np.sqrt", "abs"))
    refused = generate()
    assert not refused["success"] and "the master fails gap-values" in refused["error"]
    assert (small.release(LAB) / "mini.ipynb").read_bytes() == released


def test_init_keeps_other_users_out_and_makes_the_exchange(tmp_path):
    course = init(tmp_path / "course")
    course.gradebook().close()
    for private in (course.root, course.root / "source", course.root / "gradebook.db"):
        assert not private.stat().st_mode & 0o077
    assert (course.root / "exchange").is_dir()


def test_init_passes_over_other_notebooks_in_a_checkout(small, tmp_path, monkeypatch):
    for name in ("environment.yml", ".gitignore", "source/mini/Untitled.ipynb"):
        (small.root / name).write_bytes(b"{}")
    (small.root / "source" / "plain").mkdir()
    (small.root / "source" / "plain" / "plain.ipynb").write_bytes(b'{"metadata": {}}')
    monkeypatch.setattr("kmeans_course.authoring.init.TEMPLATE", small.root)
    source = init(tmp_path / "new").root / "source"
    assert {path.name for path in source.rglob("*")} == {"mini", "mini.ipynb", "Untitled.ipynb"}


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(InputError, match="already holds something"):
        init(tmp_path)


def test_a_mistyped_lab_gets_a_suggestion(small):
    with pytest.raises(InputError, match="Did you mean mini"):
        build(small, ["mnii"])
