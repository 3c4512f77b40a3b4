"""report.html: one file, with no script and nothing to fetch."""

import json
import re
import shlex
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from surrobench.reporting.findings import findings_of
from surrobench.reporting.scores import Score
from surrobench.reporting.tables import Tables
from surrobench.reporting.words import counted

PIXELS_A_POINT = 1.8  # the same for all figures, so that their text has one size
TEMPLATES = Environment(
    loader=PackageLoader(__package__, ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# For each key of a table's entry in a config, the option that says the same.
OPTIONS = {"targets": "-t", "inputs": "-i"} | {
    key: f"--{key.replace('_', '-')}"
    for key in (
        *("curve", "along", "fidelity", "ignore", "categorical", "groups", "group_size"),
        *("known_families", "failed", "join", "encoding"),
    )
}


def to_page(
    tables: Tables, charts: list[tuple[str, str, str, bytes]], scores: list[Score]
) -> bytes:
    """Each chart is a name, a title, a caption and an SVG file."""
    manifest = tables.manifest
    page = TEMPLATES.get_template("page.html").render(
        scope=_scope(tables),
        manifest={"complete": False, "cells": 0, "ended": 0, "failed": 0} | manifest,
        gates=len(tables.config.get("require", ())),
        findings=findings_of(tables),
        explore=tables.only_table and _explore_command(tables.only_table),
        charts=[(name, title, _with_code(text), *inline(svg)) for name, title, text, svg in charts],
        scores=[score for score in scores if score.sheets],
        config=json.dumps(tables.config, indent=1, ensure_ascii=False),
    )
    return page.encode(errors="backslashreplace")


def _scope(tables: Tables) -> str:
    problems = tables.keys["problem"].unique()
    on = problems[0] if len(problems) == 1 else counted(len(problems), "problem")
    return f"{counted(len(tables.models), 'model')} on {on}"


def _explore_command(table: dict[str, Any]) -> str:
    words = ["surrobench", "explore", table["path"]]
    for key, option in OPTIONS.items():
        given = table.get(key) or []
        for value in given if isinstance(given, list) else [given]:
            words += [option] if value is True else [option, str(value)]
    return shlex.join([*words, "--out", "explore.html"])


def _with_code(caption: str) -> Markup:
    """Captions hold none of the user's names, and set commands in backticks."""
    return Markup(re.sub("`(.*?)`", r"<code>\1</code>", str(escape(caption))))


def inline(file: bytes) -> tuple[Markup, int]:
    """The SVG element, without the ids that all figures share, and its width in pixels."""
    svg = file[file.index(b"<svg") :].decode()
    points = float(svg.split('width="', 1)[1].split("pt", 1)[0])
    svg = re.sub(r">\n *<", "><", re.sub(r'<g id="[^"]*"', "<g", svg))
    return Markup(svg), round(points * PIXELS_A_POINT)
