"""Someone at a notebook, with a real mouse, finger and keyboard, in either browser."""

import ast
import time

from tests.browser import KERNEL_IS_READY, LAPTOP, PATIENCE

FIND = """([selector, text]) => {
    const all = [...document.querySelectorAll(`.km ${selector}`)];
    const found = all.find(e => !text || e.textContent === text || e.ariaLabel === text);
    found.scrollIntoView({block: "nearest"});
    const {x, y, width, height} = found.getBoundingClientRect();
    return [x, y, width, height];
}"""
EVALUATE = """async expression => {
    const {kernel} = jupyterapp.shell.currentWidget.sessionContext.session;
    const request = {code: "", silent: true, user_expressions: {it: `repr(${expression})`}};
    const {it} = (await kernel.requestExecute(request).done).content.user_expressions;
    return it.data?.["text/plain"] ?? it.evalue;
}"""


class Person:
    """A subclass gives `goto`, `js`, `trace` and `keys`."""

    def open(self, server, path):
        self.goto(f"{server.url}{path}{'&' if '?' in path else '?'}token={server.token}")
        self.until(KERNEL_IS_READY)

    def until(self, script, argument=None):
        deadline = time.monotonic() + PATIENCE
        while not self.js(script, argument):
            assert time.monotonic() < deadline, f"Never true: {script} {argument}\n{self.text()}"
            time.sleep(0.1)

    def start(self, cell, source):
        """Put code in a cell and set it running."""
        script = """([cell, source]) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.widgets[cell].model.sharedModel.setSource(source);
            notebook.activeCellIndex = cell;
            window.running = jupyterapp.commands.execute("notebook:run-cell");
        }"""
        self.js(script, [cell, source])

    def run(self, cell, source):
        self.start(cell, source)
        self.js("async () => { await window.running }")

    def show(self, call):
        """Make a widget, which Python knows as w."""
        self.run(0, f"w = widgets.{call}\nw")
        self.settle()

    def settle(self):
        self.until("() => document.querySelector('.km[aria-busy=false]')?.offsetWidth > 0")

    def python(self, expression):
        return ast.literal_eval(ast.literal_eval(self.js(EVALUATE, expression)))

    def text(self, selector=".jp-OutputArea"):
        return self.js("s => document.querySelector(s)?.innerText ?? ''", selector)

    def sees(self, words):
        script = "words => document.querySelector('.jp-OutputArea').innerText.includes(words)"
        self.until(script, words)

    def spot(self, selector, text="", x=0.5, y=0.5):
        left, top, width, height = self.js(FIND, [selector, text])
        return round(left + x * width), round(top + y * height)

    def at(self, x, y):
        """A place in the picture, given as shares of its width and height."""
        return self.spot(".km-plot", "", x, y)

    def centre(self, j):
        return self.spot(".km-centre", str(j))

    def press(self, name):
        self.trace(self.spot("button", name))

    def focus(self, selector):
        self.js("s => document.querySelector(`.km ${s}`).focus()", selector)


class InChromium(Person):
    def __init__(self, browser):
        self.page = browser.new_page(viewport=LAPTOP, has_touch=True)
        self.page.set_default_timeout(PATIENCE * 1000)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.goto, self.js = self.page.goto, self.page.evaluate

    def trace(self, *spots, touch=False, lift=True):
        if touch:
            session = self.page.context.new_cdp_session(self.page)
            for n, (x, y) in enumerate(spots):
                event = {"type": "touchMove" if n else "touchStart"}
                session.send(
                    "Input.dispatchTouchEvent", event | {"touchPoints": [{"x": x, "y": y}]}
                )
            session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
            return
        self.page.mouse.move(*spots[0])
        self.page.mouse.down()
        for spot in spots[1:]:
            self.page.mouse.move(*spot)
        if lift:
            self.lift()

    def lift(self):
        self.page.mouse.up()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)


class InFirefox(Person):
    KEYS = {"ArrowLeft": "\ue012", "ArrowRight": "\ue014", "End": "\ue010", "Tab": "\ue004"}
    KEYS |= {"Backspace": "\ue003", "Enter": "\ue006"}

    def __init__(self, client):
        self.client, self.goto = client, client.navigate
        client.set_window_rect(width=LAPTOP["width"], height=LAPTOP["height"] + 90)

    def js(self, script, argument=None):
        call = f"return ({script})(arguments[0])"
        return self.client.execute_script(call, [argument], sandbox=None)

    def trace(self, *spots, touch=False, lift=True):
        kind = "touch" if touch else "mouse"
        hand = self.client.actions.sequence("pointer", kind, {"pointerType": kind})
        hand.pointer_move(*spots[0], duration=0).pointer_down()
        for spot in spots[1:]:
            hand.pointer_move(*spot, duration=0)
        (hand.pointer_up() if lift else hand).perform()

    def lift(self):
        self.client.actions.sequence(
            "pointer", "mouse", {"pointerType": "mouse"}
        ).pointer_up().perform()

    def keys(self, *keys):
        typed = "".join(self.KEYS.get(key, key) for key in keys)
        self.client.actions.sequence("key", "keyboard").send_keys(typed).perform()
