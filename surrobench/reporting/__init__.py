"""The page, figures and LaTeX of a result folder, made from its tables and manifest alone."""

import logging
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from surrobench.store.folder import Folder

# Matplotlib logs about its font cache while it is imported.
logging.getLogger("matplotlib").setLevel(logging.ERROR)


def write_report(folder: "Folder", export: bool = False) -> None:
    """Writes report.html, and with `export` also figures/ and latex/."""
    from surrobench.reporting.charts import charts_of
    from surrobench.reporting.latex import to_latex
    from surrobench.reporting.page import to_page
    from surrobench.reporting.scores import scores_of
    from surrobench.reporting.style import house_style, render
    from surrobench.reporting.tables import Tables

    tables, files, drawn = Tables(folder), {}, []
    with house_style():
        for chart in charts_of(tables, export):
            svg = render(chart.figure, "svg", chart.name)
            if chart.on_page:
                drawn.append((chart.name, chart.title, chart.caption, svg))
            if export:
                files[f"figures/{chart.name}.svg"] = svg
                files[f"figures/{chart.name}.pdf"] = render(chart.figure, "pdf")
    scores = scores_of(tables)
    if export:
        files |= {f"latex/{score.name}.tex": to_latex(score) for score in scores}
    folder.write({"report.html": to_page(tables, drawn, scores), **files})
