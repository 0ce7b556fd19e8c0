"""The marking page as one file that loads nothing: its markup, style, script and starting data."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template

from kmeans_course.marking.cards import Json

COMMON = files("kmeans_course.pages") / "templates" / "common.css"
SCRIPTS = "outbox desk pile comments screen card overview rubric navigation actions keys"


def page(boot: Json) -> str:
    folder = files("kmeans_course.marking") / "page"
    names = ["page.html", "page.css", *(f"{name}.js" for name in SCRIPTS.split())]
    markup, style, *scripts = ((folder / name).read_text(encoding="utf-8") for name in names)
    script = "\n".join(scripts)
    return Template(markup).substitute(
        style=COMMON.read_text(encoding="utf-8") + style,
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        boot=json.dumps(boot).replace("<", r"\u003c"),
    )
