"""Fills the templates of pages."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from . import summary, units

CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")
MARKUP = re.compile(
    r"""
    [\\`*\[\]|\#~$]                 # markup wherever it stands
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore, unless it has a letter or a digit on both sides
    | ^> | ^[-+](?=[- ])            # what starts a quotation, a list or a rule
    """,
    re.VERBOSE,
)
LIST_NUMBER = re.compile(r"^\d+(?=[.)]( |$))")


def templates(**options: Any) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )


def markdown_text(value: object) -> str:
    """Keeps users' text from becoming markup or breaking a table."""
    text = " ".join(CONTROL_CHARACTER.sub(" ", str(value)).split())
    text = MARKUP.sub(r"\\\g<0>", text)
    text = LIST_NUMBER.sub(r"\g<0>\\", text)
    return text.replace("&", "&amp;").replace("<", "&lt;")


def render(name: str, **values: Any) -> bytes:
    is_html = name.endswith(".html")
    environment = templates(autoescape=is_html, finalize=None if is_html else markdown_text)
    environment.globals |= {
        "units": units,
        "quote": quote,
        "ceiling_labels": units.CEILING_LABELS,
        "columns": summary.COLUMNS,
    }
    return environment.get_template(f"{name}.j2").render(values).encode(errors="replace")
