"""report.html: one file, with no script and nothing to fetch."""

import json
import re
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from surrobench.reporting.findings import findings_of
from surrobench.reporting.scores import Score
from surrobench.reporting.tables import Tables
from surrobench.reporting.words import counted

PIXELS_A_POINT = 1.8  # the same for all figures, so that their text has one size


def to_page(
    tables: Tables, charts: list[tuple[str, str, str, bytes]], scores: list[Score]
) -> bytes:
    """Each chart is a name, a title, a caption and an SVG file."""
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    manifest = tables.manifest
    page = template.render(
        scope=_scope(tables),
        manifest={"complete": False, "cells": 0, "ended": 0, "failed": 0} | manifest,
        gates=len(tables.config.get("require", ())),
        findings=findings_of(tables),
        charts=[
            (name, title, _with_code(text), *_inline(svg)) for name, title, text, svg in charts
        ],
        scores=[score for score in scores if score.sheets],
        config=json.dumps(tables.config, indent=1, ensure_ascii=False),
    )
    return page.encode(errors="backslashreplace")


def _scope(tables: Tables) -> str:
    problems = tables.keys["problem"].unique()
    on = problems[0] if len(problems) == 1 else counted(len(problems), "problem")
    return f"{counted(len(tables.models), 'model')} on {on}"


def _with_code(caption: str) -> Markup:
    """Captions hold none of the user's names, and set commands in backticks."""
    return Markup(re.sub("`(.*?)`", r"<code>\1</code>", str(escape(caption))))


def _inline(file: bytes) -> tuple[Markup, int]:
    """The SVG element, without the ids that all figures share, and its width in pixels."""
    svg = file[file.index(b"<svg") :].decode()
    points = float(svg.split('width="', 1)[1].split("pt", 1)[0])
    svg = re.sub(r">\n *<", "><", re.sub(r'<g id="[^"]*"', "<g", svg))
    return Markup(svg), round(points * PIXELS_A_POINT)
