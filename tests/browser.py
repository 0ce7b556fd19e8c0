"""Real JupyterLab and Notebook in real Chromium and Firefox, for tests and benchmarks.

with jupyterlab(folder) as server, chromium() as browser:
    page = server.open(browser, "formgrader")
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

PATIENCE = 120  # seconds: only a failure waits this long
LAPTOP = {"width": 1366, "height": 768}
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
SERVER_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    "--JupyterNotebookApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
PREFERENCES = {  # Firefox's: any free port, and no calls home
    "marionette.port": 0,
    "app.normandy.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
}
KERNEL_IS_READY = """() => {
    const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
    return kernel?.connectionStatus === "connected" && kernel.status === "idle"
        && !document.querySelector("#jupyterlab-splash");
}"""
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@contextmanager
def firefox() -> Iterator[Any]:
    """A stock Firefox, which Playwright cannot drive, through Mozilla's own Marionette client."""
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is not on the PATH."
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        profile = Path(temporary)
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in PREFERENCES.items())
        (profile / "user.js").write_text("".join(lines), encoding="utf-8")
        arguments = [program, "--headless", "--marionette", "--no-remote", "--profile", temporary]
        process = subprocess.Popen(
            arguments,
            env=os.environ | {"HOME": temporary},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE
            while not (port.exists() and port.stat().st_size):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox is stuck."
                time.sleep(0.1)
            client = Marionette("127.0.0.1", port=int(port.read_bytes()))
            client.start_session({"unhandledPromptBehavior": "accept"})
            client.timeout.script = PATIENCE
            yield client
            client.delete_session()
        finally:
            process.terminate()
            process.wait()


@dataclass
class Server:
    folder: Path
    url: str
    token: str

    def open(self, browser: Browser, path: str = "lab") -> Page:
        """A page of this server, logged in, on a laptop's screen."""
        page = browser.new_page(viewport=LAPTOP)
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{self.url}{path}{'&' if '?' in path else '?'}token={self.token}")
        return page

    def write(self, name: str, *sources: str) -> None:
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), self.folder / name)

    def notebook(self, browser: Browser, name: str, *sources: str) -> Page:
        """Open a notebook, written first if sources are given, and wait for its kernel."""
        if sources:
            self.write(name, *sources)
        page = self.open(browser, f"lab/tree/{name}?reset")
        wait_for_kernel(page)
        return page


@contextmanager
def jupyterlab(folder: Path) -> Iterator[Server]:
    """Serve a folder, with all of Jupyter's own files in a temporary one."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        home, token = Path(temporary), secrets.token_hex()
        for plugin, values in SETTINGS.items():
            path = home / "config/lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values), encoding="utf-8")
        environment = os.environ | {
            "JUPYTER_CONFIG_DIR": str(home / "config"),  # workspaces and settings go under it
            "JUPYTER_DATA_DIR": str(home / "data"),
            "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
            "IPYTHONDIR": str(home / "ipython"),
            "JUPYTER_TOKEN": token,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        }
        arguments = [sys.executable, "-m", "jupyterlab", *SERVER_OPTIONS]
        with open(home / "log", "wb") as log:
            process = subprocess.Popen(
                arguments, cwd=folder, env=environment, stdout=log, stderr=log
            )
        try:
            port = listening(process, home / "runtime", home / "log")
            yield Server(folder, f"http://127.0.0.1:{port}/", token)
        finally:
            process.terminate()  # the server then shuts its kernels down
            process.wait()


def listening(process: subprocess.Popen, runtime: Path, log: Path) -> int:
    """Wait until a Jupyter server takes connections, and return its port.

    It writes its details, then a page that opens it, and only after both does it bind the port.
    """
    deadline, name = time.monotonic() + PATIENCE, f"jpserver-{process.pid}"
    while process.poll() is None and time.monotonic() < deadline:
        if (runtime / f"{name}-open.html").exists():
            port = json.loads((runtime / f"{name}.json").read_bytes())["port"]
            with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                return port
        time.sleep(0.05)
    raise RuntimeError(f"Jupyter did not start:\n{log.read_text(encoding='utf-8')}")


def wait_for_kernel(page: Page) -> None:
    page.wait_for_function(KERNEL_IS_READY)


def command(page: Page, name: str, **arguments: object) -> None:
    """Run a JupyterLab command, such as "notebook:run-all-cells", to its end."""
    script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
    page.evaluate(script, [name, arguments])


def run_cell(page: Page, index: int) -> Locator:
    """Run a cell of the open notebook, and return its output area."""
    page.evaluate("i => { jupyterapp.shell.currentWidget.content.activeCellIndex = i }", index)
    command(page, "notebook:run-cell")
    return page.locator(".jp-Notebook .jp-Cell").nth(index).locator(".jp-OutputArea")
