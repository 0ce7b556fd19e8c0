"""`kmeans-course mark` as a process, and a marker at its page."""

import json
import os
import secrets
import subprocess
import sys

from playwright.sync_api import expect

from tests.browser import LAPTOP, PATIENCE, listening
from tests.marking.classes import LAB

COMMAND = "import sys; from kmeans_course.commands.cli import main; sys.exit(main())"
UNUSED = ["jupyterlab", "jupyter_lsp", "notebook", "notebook_shim", "jupyter_server_terminals"]


class Served:
    """With all of Jupyter's own files in a folder beside the course."""

    def __init__(self, course, lab=LAB):
        self.course, self.lab, self.port, self.token = course, lab, 0, secrets.token_hex()
        self.home = course.root.parent / "jupyter"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.home.mkdir(exist_ok=True)
        settings = {"ServerApp": {"jpserver_extensions": dict.fromkeys(UNUSED, False)}}
        (self.home / "jupyter_server_config.json").write_text(json.dumps(settings), "utf-8")
        options = ["--no-browser", "--port", str(self.port)]
        folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
        environment = os.environ | dict.fromkeys(folders, str(self.home))
        environment |= {"JUPYTER_TOKEN": self.token, "JUPYTER_PREFER_ENV_PATH": "0"}
        with open(self.home / "log", "wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-c", COMMAND, "mark", self.lab, *options],
                cwd=self.course.root,
                env=environment,
                stdout=log,
                stderr=log,
            )
        self.port = listening(self.process, self.home, self.home / "log")
        self.url = f"http://127.0.0.1:{self.port}"

    def kill(self):
        self.process.kill()
        self.process.wait()

    def open(self, browser, name, place="", viewport=LAPTOP):
        page = new_page(browser.new_context(viewport=viewport))
        page.goto(f"{self.url}/mark/{self.lab}?token={self.token}#{place}")
        page.get_by_label("Your name").fill(name)
        page.keyboard.press("Enter")
        return settled(page)


def new_page(context):
    page = context.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    page.errors = []
    page.on("pageerror", lambda error: page.errors.append(error))
    return page


def settled(page):
    page.locator('body[aria-busy="false"]').wait_for()
    return page


def go(page, place):
    page.evaluate("place => { document.body.ariaBusy = true; location.hash = place }", place)
    return settled(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def on_screen(page):
    """The cell and the alias of the answer that is shown, or nothing at the end of a pile."""
    script = """() => new Promise(function look(resolve) {
        const answer = document.getElementById("answer");
        const ready = document.body.ariaBusy === "false";
        if (ready && document.getElementById("card").hidden) resolve("");
        else if (ready && answer.dataset.key) resolve(answer.dataset.key);
        else setTimeout(look, 2, resolve);
    })"""
    key = page.evaluate(script)
    return tuple(key.split("/")) if key else None
