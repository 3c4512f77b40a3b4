"""Rows of a spreadsheet: xlsx, xlsm, xlsb, xls or ods."""

import re
import zlib
from functools import reduce
from io import BytesIO
from itertools import chain, compress
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine

from surrobench.errors import InputError
from surrobench.tables.reader.grid import NO_SEPARATOR, Rows
from surrobench.tables.reader.numbers import is_number
from surrobench.tables.reader.source import CHUNK, ZIP_MARK, check_limits

FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>')
# A cell's attributes, and the value that is saved after its formula.
FORMULA = re.compile(rb"c ([^<>]*)><(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)(?:<[\w:]*v>([^<]*))?")


def sheet_rows(content: bytes) -> Rows:
    """The rows of the one visible sheet that holds a table, as text."""
    try:
        if content.startswith(ZIP_MARK):
            _check_archive(ZipFile(BytesIO(content)))
        sheet = _only_table(calamine.CalamineWorkbook.from_filelike(BytesIO(content)))
    except (calamine.CalamineError, BadZipFile, zlib.error) as error:
        raise InputError(f"this is not a workbook that can be read ({error})") from None
    check_limits(sheet.height, sheet.width)
    rows: list[list] = sheet.to_python(preserve_errors=True)
    for line, row in enumerate(rows, start=sheet.start[0] + 1 if sheet.start else 1):
        yield line, NO_SEPARATOR.join(cells := [_text(cell) for cell in row]), cells


def _check_archive(archive: ZipFile) -> None:
    """Calamine sets memory aside for the whole rectangle out to a sheet's farthest cell."""
    check_limits(size=sum(member.file_size for member in archive.infolist()))
    for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        rows, columns, saved = 0, 0, set()
        with archive.open(name) as xml:
            while chunk := xml.read(CHUNK):
                for letters, row in dict(FILLED_CELL.findall(chunk)).items():
                    column = reduce(lambda total, letter: 26 * total + letter - 64, letters, 0)
                    rows, columns = max(rows, int(row)), max(columns, column)
                check_limits(rows, columns)
                saved |= {v for kind, v in FORMULA.findall(chunk) if v or b'"str"' not in kind}
        # Libraries calculate nothing: they save no value, or zeros and a request to calculate.
        if b"" in saved or saved == {b"0"} and b"fullCalcOnLoad" in archive.read("xl/workbook.xml"):
            raise InputError("its formulas have no values; open it and save it, to calculate them")


def _only_table(workbook: calamine.CalamineWorkbook) -> calamine.CalamineSheet:
    shown = calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible
    names = [each.name for each in workbook.sheets_metadata if (each.typ, each.visible) == shown]
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    # A sheet of notes holds no number, not even one that is stored as text.
    tops = [chain(*sheet.to_python(nrows=100)) for sheet in sheets]
    tables = list(compress(sheets, (any(is_number(str(cell)) for cell in top) for top in tops)))
    if not (tables := tables or [sheet for sheet in sheets if sheet.height]):
        raise InputError("the workbook is empty")
    if len(tables) > 1:
        found = ", ".join(repr(sheet.name) for sheet in tables)
        raise InputError(f"several sheets hold data ({found}); hide all but one, or save it alone")
    return tables[0]


def _text(cell: object) -> str:
    text = cell.value if isinstance(cell, calamine.CellError) else str(cell)
    return text.removesuffix(".0") if isinstance(cell, float) else text
