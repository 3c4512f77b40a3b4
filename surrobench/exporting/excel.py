"""A workbook with live formulas and no macros: a sheet for a design, and one that computes."""

import io
import math
from datetime import datetime
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_range_abs

from surrobench.errors import InputError
from surrobench.exporting.cells import Cells
from surrobench.exporting.description import Description, Input
from surrobench.exporting.text import printable

MOST_CELLS = 500_000  # with more, each change of an input takes seconds
FIRST_INPUT = 4  # its row on the sheet Model, from 0
STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "head": {"bold": True, "bottom": 1},
    "right": {"bold": True, "bottom": 1, "align": "right"},
    "input": {"bg_color": "#FFF2CC", "border": 1, "border_color": "#BFBFBF", "align": "right"},
    "output": {"bold": True},
    "warning": {"font_color": "#C00000", "indent": 1},
    "note": {"indent": 1},
}
# A label that looks like a number or a formula stays text when it is picked from the list.
STYLES["level"] = STYLES["input"] | {"num_format": "@"}


class Exact(float):
    """XlsxWriter would keep 16 digits, and it takes 17 to tell all doubles apart."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self)


def write(model: Description) -> bytes:
    cells = Cells([*model.functions.values()])
    if cells.count > MOST_CELLS:
        raise InputError(
            f"the model needs {cells.count:,} cells, and a workbook is good for {MOST_CELLS:,}; "
            "export fewer targets, fit a smaller model such as mars, or export it to python or c"
        )
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        created = datetime(2000, 1, 1)  # so that equal models give equal files
        book.set_properties(
            {"title": printable(model.name), "author": model.origin, "created": created}
        )
        front = Front(book, model)
        inputs = [front.add_input(at, one) for at, one in enumerate(model.inputs)]
        front.add_outputs(cells)
        steps = book.add_worksheet("Steps")
        for row, column, formula, value in cells.contents(inputs):
            if formula or math.isnan(value):
                steps.write_formula(row, column, formula or "NA()", None, _shown(value))
            else:
                steps.write_number(row, column, Exact(value))
        steps.protect()  # against slips; there is no password
    return content.getvalue()


class Front:
    """The sheet Model, and the sheet Levels, which has a column for each categorical input."""

    def __init__(self, book: Any, model: Description) -> None:
        self.book, self.model, self.sheet = book, model, book.add_worksheet("Model")
        self.style = {name: book.add_format(style) for name, style in STYLES.items()}
        self.categorical = [one for one in model.inputs if one.levels]
        self.levels = book.add_worksheet("Levels") if self.categorical else None
        longest = max(map(len, model.names))
        self.sheet.set_column(0, 0, min(max(longest + 2, 20), 60))
        self.sheet.set_column(1, 3, 16)
        self.sheet.set_column(4, 4, 36)
        self.sheet.hide_gridlines(2)
        self.sheet.set_landscape()
        self.sheet.fit_to_pages(1, 0)
        self.sheet.write_string(0, 0, model.name, self.style["title"])
        self.sheet.write_string(1, 0, "Type a design into the yellow cells.")
        self._head(FIRST_INPUT - 1, "Input", "Value", "Valid from", "Valid to")
        cells = xl_range_abs(FIRST_INPUT, 1, FIRST_INPUT + len(model.inputs) - 1, 1)
        book.define_name("inputs", f"=Model!{cells}")

    def add_input(self, at: int, one: Input) -> str:
        """Returns the formula by which the sheet Steps reads it. A blank does not count as 0."""
        sheet, row = self.sheet, FIRST_INPUT + at
        cell = f"B{row + 1}"
        sheet.write_string(row, 0, one.name)
        if not one.levels:
            sheet.write_number(row, 1, Exact(one.example), self.style["input"])
            sheet.write_row(row, 2, [Exact(one.low), Exact(one.high)])
            outside = f'IF(OR({cell}<C{row + 1},{cell}>D{row + 1}),"Outside the valid range","")'
            warning = f'IF(ISNUMBER({cell}),{outside},"Not a number")'
            sheet.write_formula(row, 4, warning, self.style["warning"], "")
            return f"IF(ISNUMBER(Model!{cell}),Model!{cell},NA())"
        assert self.levels
        column = self.categorical.index(one)
        for below, text in enumerate([one.name, *one.levels]):
            self.levels.write_string(below, column, text, None if below else self.style["head"])
        levels = f"Levels!{xl_range_abs(1, column, len(one.levels), column)}"
        sheet.write_string(row, 1, one.levels[0], self.style["level"])
        sheet.data_validation(row, 1, row, 1, {"validate": "list", "source": f"={levels}"})
        sheet.write_string(row, 2, ", ".join(one.levels), self.style["note"])
        # MATCH would ignore case, and take * and ? for patterns.
        return f"SUMPRODUCT(EXACT({levels},Model!{cell})*(ROW({levels})-1))-1"

    def add_outputs(self, cells: Cells) -> None:
        model, sheet, rows = self.model, self.sheet, self.model.columns
        first = FIRST_INPUT + len(model.inputs) + 2
        self._head(first - 1, "Output", "Prediction", "", "")
        found = [
            pair
            for result in model.functions.values()
            for pair in zip(cells.texts(result).flat, result.value.flat, strict=True)
        ]
        for row, ((name, note), (cell, value)) in enumerate(zip(rows, found, strict=True), first):
            sheet.write_string(row, 0, name)
            sheet.write_formula(row, 1, f"Steps!{cell}", self.style["output"], _shown(value))
            sheet.write_string(row, 2, note, self.style["note"])
        self.book.define_name(
            "outputs", f"=Model!{xl_range_abs(first, 1, first + len(rows) - 1, 1)}"
        )
        for row, remark in enumerate([*model.remarks, f"{model.origin}."], first + len(rows) + 1):
            sheet.write_string(row, 0, remark)

    def _head(self, row: int, first: str, *others: str) -> None:
        self.sheet.write_string(row, 0, first, self.style["head"])
        self.sheet.write_row(row, 1, others, self.style["right"])


def _shown(value: float) -> float | str:
    """What a cell shows until it is first recalculated, as in a preview."""
    return float(value) if math.isfinite(value) else "#N/A"
