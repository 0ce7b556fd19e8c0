"""The marking page as an extension of Jupyter's server, under Jupyter's own login."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from sqlalchemy.exc import OperationalError
from tornado import web

from kmeans_course.course.digest import digest
from kmeans_course.course.folder import Course
from kmeans_course.marking.desk import Desk
from kmeans_course.marking.shell import page
from kmeans_course.pages.text import media_type
from kmeans_lib.errors import InputError

ADDRESS = "/mark"
REQUESTS = "overview|question|decisions|student|answers|work|sync|rubric"


class Office:
    """A course's desks. One thread works at them, so that a busy gradebook never stalls Jupyter."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._desks: dict[str, Desk] = {}
        self._thread = ThreadPoolExecutor(1)

    async def at(self, lab: str, job: Callable[[Desk], Any]) -> Any:
        return await asyncio.wrap_future(self._thread.submit(self._do, lab, job))

    def _do(self, lab: str, job: Callable[[Desk], Any]) -> Any:
        if lab not in self._desks:
            self._desks[lab] = Desk(Course.open(self.root), lab)
        desk = self._desks[lab]
        try:
            desk.refresh()
            return job(desk)
        finally:
            desk.gradebook.db.rollback()  # holds no lock and no old rows between requests


class Handler(JupyterHandler):
    auth_resource = "contents"

    def initialize(self, office: Office) -> None:
        self.office = office

    async def answer(self, lab: str, job: Callable[[Desk], Any]) -> Any:
        self.set_header("Cache-Control", "no-store")
        try:
            return await self.office.at(lab, job)
        except InputError as error:
            status, problem = 400, str(error)
        except OperationalError as error:
            status, problem = 503, f"The gradebook cannot be written: {error.orig}."
        self.set_status(status)
        raise web.Finish({"problem": problem})


class Page(Handler):
    @web.authenticated
    @authorized
    async def get(self, lab: str) -> None:
        user = self.current_user
        boot = {
            "lab": lab,
            "store": digest([str(self.office.root), lab]),
            "xsrf": self.xsrf_token.decode(),
            "marker": "" if user.name.startswith("Anonymous ") else user.name,
        }
        self.set_header("Cache-Control", "no-store")
        await self.finish(page(boot))


class Requests(Handler):
    @web.authenticated
    @authorized
    async def post(self, lab: str, request: str) -> None:
        arguments = self.get_json_body() or {}
        reply = await self.answer(lab, lambda desk: json.dumps(getattr(desk, request)(**arguments)))
        self.set_header("Content-Type", "application/json")
        await self.finish(reply)


class File(Handler):
    @web.authenticated
    @authorized
    async def get(self, lab: str) -> None:
        student, number = self.get_argument("student"), self.get_argument("number")
        path = number.isdecimal() and await self.answer(lab, lambda d: d.file(student, int(number)))
        if not path:
            raise web.HTTPError(404)
        self.set_header("Content-Type", media_type(path.name))
        self.set_header("Content-Disposition", "attachment")  # a student's HTML never runs here
        await self.finish(path.read_bytes())


def _load_jupyter_server_extension(server: ServerApp) -> None:
    """Like Formgrader, it serves the course in the folder that Jupyter was started from."""
    shared = {"office": Office(Path.cwd())}
    lab = url_path_join(server.base_url, ADDRESS, "([^/]+)")
    routes = [(lab, Page), (f"{lab}/({REQUESTS})", Requests), (f"{lab}/file", File)]
    server.web_app.add_handlers(".*$", [(route, handler, shared) for route, handler in routes])
