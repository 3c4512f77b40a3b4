import re
import shutil
import subprocess

import pytest

from surrobench.reporting.latex import escaped, to_latex
from surrobench.reporting.scores import Entry, Score, Sheet, scores_of
from surrobench.reporting.tables import Tables
from surrobench.store.folder import Folder
from tests.reporting.samples import MODEL, table

AWKWARD = ["[a]", "*b", r"\input{x}", "a_b%", "$x^2$ & ~y #1", "<b>|--`", "σ Δ é\nnext"]


def test_special_characters_are_escaped():
    assert escaped(r"a_b% \x{$}") == r"a\_b\% \textbackslash{}x\{\$\}"


@pytest.mark.parametrize(
    ("name", "column"), [("nrmse", "nrmse_mean"), ("rank", "rank"), ("span", "span_rmse")]
)
def test_tables_hold_the_numbers_with_the_best_in_bold(study, name, column):
    text = (study / "latex" / f"{name}.tex").read_text()
    lines = text.split("noise 0.1).")[1].split(r"\bottomrule")[0].splitlines()
    head, *body = (line.removesuffix(r" \\").split(" & ") for line in lines if " & " in line)
    cells = {row[0]: row[head.index("ishigami")] for row in body}
    rows = table(study, name).query("problem == 'ishigami' and noise == 0.1").set_index("model")
    labels = {MODEL: r"=a\_b\% \textless{}i\textgreater{}$\sigma$\&"}
    for model, value in rows[column].items():
        cell = cells[labels.get(model, model)]
        assert float(re.search(r"[\d.]+", cell)[0]) == float(f"{value:.3g}")
        assert cell.startswith(r"\textbf") == (value == rows[column].min())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on the PATH")
def test_tables_compile_and_fit_the_page(study, crowd, tmp_path):
    entries = [Entry("1.23e-7", True, True), Entry("<1e-9", True), *[Entry("–")] * 5]
    awkward = Score("x", "Names", [Sheet("a_b", AWKWARD, dict.fromkeys(AWKWARD, entries))])
    scores = [awkward, *scores_of(Tables(Folder(crowd))), *scores_of(Tables(Folder(study)))]
    (tmp_path / "paper.tex").write_bytes(
        rb"\documentclass{article}\usepackage{booktabs}\begin{document}"
        + b"".join(map(to_latex, scores))
        + rb"\end{document}"
    )
    ended = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True
    )
    assert ended.returncode == 0, ended.stdout
    assert not re.search(b"Overfull|too large", ended.stdout)
