"""The page of `explore`: one file, with its styles, its scripts and the models themselves."""

import hashlib
from base64 import b64encode
from typing import Any

from markupsafe import Markup

from surrobench import __version__
from surrobench.reporting.explorer import data, summary
from surrobench.reporting.explorer.contents import Contents, Output
from surrobench.reporting.explorer.models import scripts_of
from surrobench.reporting.page import TEMPLATES, inline
from surrobench.reporting.signature import BLANK, signed
from surrobench.reporting.style import render
from surrobench.reporting.words import beside, counted, listed, number

FINEST = 1e-4  # of an output's spread: a smaller miss gets no further digits


def to_page(contents: Contents) -> bytes:
    """Call it inside the `house_style` in which its figures were made."""
    given, models = data.data_of(contents), scripts_of(contents.outputs)
    script = TEMPLATES.get_template("explorer/script.js").render(models=models)
    figures = {
        x.anchor: inline(render(x.figure, "svg", x.anchor)) for x in contents.answers if x.figure
    }
    page = TEMPLATES.get_template("explorer/page.html").render(
        vars(contents),
        contents=contents,
        data=given,
        models=models,
        script=Markup(script),
        # The browser runs this script and no other.
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        signature=BLANK,
        version=__version__,
        figures=figures,
        worst=[_worst(contents, own, given["runs"]["rows"]) for own in contents.outputs],
        summary=summary,
        percent=summary.percent,
        counted=counted,
        listed=listed,
    )
    return signed(page.encode(errors="backslashreplace"))


def _worst(contents: Contents, output: Output, rows: list[int]) -> list[dict[str, Any]]:
    """The runs that were predicted worst, each with its place among those that are drawn."""
    drawn, found = data.drawn_runs(contents).tolist(), []
    for at in data.worst_of(output):
        run, miss = drawn.index(contents.places[output.name][at]), output.misses[at]
        values = () if output.runs.axis else (output.runs.y[at], output.held_out[at])
        width = min(max(miss, FINEST * output.spread), output.spread)
        cells = [*(beside(value, width) for value in values), number(miss)]
        found.append({"run": run, "row": rows[run], "cells": cells})
    return found
