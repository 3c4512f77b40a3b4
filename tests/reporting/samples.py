"""Names that must stay text, and ways to get at what the report holds."""

import html
import re
import shutil

from surrobench.reporting.charts import charts_of
from surrobench.reporting.style import house_style
from surrobench.reporting.tables import Tables
from surrobench.store.csv_text import read_result, to_csv
from surrobench.store.folder import Folder

TARGET = "<b>life</b>"
INPUT = "<img src=x>$T_{$温"
MODEL = "=a_b% <i>σ&"
FUNCTION = "../x, y"


def drawn(path):
    with house_style():
        return {chart.name: chart for chart in charts_of(Tables(Folder(path)))}


def marks(axes):
    return {line.get_label(): line for line in axes.lines if line.get_label()[0] != "_"}


def table(path, name):
    return read_result(path / f"{name}.csv")


def copied(path, to, **tables):
    """A copy of a result folder, with some tables replaced."""
    folder = Folder(shutil.copytree(path, to / "copy"))
    folder.write({f"{name}.csv": to_csv(frame) for name, frame in tables.items()})
    return folder


def text_of(path):
    page = re.sub("<(svg|style).*?</\\1>", "", (path / "report.html").read_text(), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())
