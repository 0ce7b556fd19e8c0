"""People's Markdown and code as HTML that runs nothing, links nowhere and loads nothing."""

import base64
import html
import keyword
import mimetypes
import re
import string
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_TEXT = 20_000  # characters; anything longer is shown without formatting
MAX_FORMULA = 2_000
PICTURE = re.compile(r"data:(image/[\w.+-]+);base64,([A-Za-z0-9+/=]+)", re.ASCII)
_BASE64 = f"{string.ascii_letters}{string.digits}+/=".encode()

# Four colours are enough, and Pygments would take about as long as grading does.
_TOKEN = re.compile(
    r"(?P<remark>#.*|(?P<quotes>\"{3}|'{3})(?s:.*?)(?:(?P=quotes)|\Z))"
    r"|(?P<literal>\"[^\"\n]*\"|'[^'\n]*'|\b\d[\w.]*)"
    rf"|(?P<keyword>\b(?:{'|'.join(keyword.kwlist)})\b)|(?P<called>\b\w+(?=\())"
)
_ADDRESS = re.compile(r"""(https?://(?:[^\s<>"()]|\(\w*\))+(?<![.,;:!?']))""")
_MACRO = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")
_LAYOUT_ATTRIBUTES = re.compile(
    r"display(style)?|mathvariant|accent(under)?|stretchy|fence|form|movablelimits"
    r"|linethickness|(column|row)(align|lines|spacing)|[lr]space|(min|max)size|width"
)


def to_html(markdown: str) -> str:
    """Raw HTML, links and images stay as typed. Formulas become MathML, which needs no script."""
    body = _MARKDOWN.render(markdown) if len(markdown) <= MAX_TEXT else _verbatim(markdown)
    # The classes keep Formgrader's MathJax, which can make links, from a second pass.
    return f'<div class="prose tex2jax_ignore mathjax_ignore">{body}</div>'


def comment_to_html(comment: str) -> str:
    """A marker's words, with their line breaks and their links to the web."""
    body = _COMMENT.render(comment) if len(comment) <= MAX_TEXT else _verbatim(comment)
    return f'<div class="prose">{body}</div>'


def lesson_to_html(markdown: str) -> str:
    """The instructor's own text, which is trusted: its HTML, links and images are kept."""
    return f'<div class="prose">{_LESSON.render(markdown)}</div>'


def picture_to_html(kind: str, data: str) -> str:
    """Nothing, unless it is a picture in base64. In an <img>, even an SVG runs no script."""
    data = "".join(data.split())
    strange = data.encode(errors="replace").translate(None, _BASE64)  # a pattern is far slower
    is_picture = not strange and PICTURE.fullmatch(f"data:{kind};base64,{data[:1]}")
    return f'<img alt="picture" src="data:{kind};base64,{data}">' if is_picture else ""


def file_to_html(name: str, read: Callable[[], bytes]) -> str:
    """A file as a picture, if it is one."""
    kind = media_type(name)
    is_picture = kind.startswith("image/")
    return picture_to_html(kind, base64.b64encode(read()).decode()) if is_picture else ""


def media_type(name: str) -> str:
    return mimetypes.guess_type(name)[0] or "application/octet-stream"


def code_to_html(source: str) -> str:
    if len(source) > MAX_TEXT:
        return _verbatim(source)
    return f"<pre>{_TOKEN.sub(_coloured, html.escape(source, quote=False))}</pre>"


def _coloured(token: re.Match[str]) -> str:
    return f'<span class="{token.lastgroup}">{token[0]}</span>'


def _verbatim(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


@lru_cache(maxsize=1024)
def _formula(latex: str, display: str) -> str:
    as_typed = f"<code>{html.escape(latex)}</code>"
    if len(latex) > MAX_FORMULA or _MACRO.search(latex):  # macros can expand without bound
        return as_typed
    try:
        formula = convert_to_element(latex, display=display)
        for node in formula.iter():
            node.text = node.text and html.unescape(node.text)
            node.attrib = {k: v for k, v in node.items() if _LAYOUT_ATTRIBUTES.fullmatch(k)}
        # The library's own serialiser leaves the contents of \text{...} unescaped.
        return ElementTree.tostring(formula, encoding="unicode", short_empty_elements=False)
    except Exception:  # its errors for bad LaTeX share no base class
        return as_typed


def _dollars(latex: str, options: dict[str, Any]) -> str:
    return _formula(latex, "block" if options["display_mode"] else "inline")


def _with_links(_: object, tokens: list[Token], at: int, *settings: object) -> str:
    text = tokens[at].content
    if at and tokens[at - 1].type == "link_open":
        return html.escape(text)
    parts = map(html.escape, _ADDRESS.split(text))
    return "".join(f'<a href="{p}">{p}</a>' if n % 2 else p for n, p in enumerate(parts))


def _markdown(*disabled: str, **options: bool) -> MarkdownIt:
    return (
        MarkdownIt("js-default", {"maxNesting": 20, **options})
        .disable(list(disabled))
        .use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_dollars)
        .use(amsmath_plugin, renderer=lambda latex: _formula(latex, "block"))
    )


_MARKDOWN = _markdown("link", "autolink", "image", "reference")
_LESSON = _markdown(html=True)
_COMMENT = _markdown("image", "reference", breaks=True)
_COMMENT.add_render_rule("text", _with_links)
