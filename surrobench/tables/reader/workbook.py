"""Rows of a spreadsheet: xlsx, xlsm, xlsb, xls or ods."""

import re
import zlib
from collections.abc import Sequence
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from surrobench.errors import InputError
from surrobench.tables.reader.grid import Rows
from surrobench.tables.reader.limits import check_shape, check_size
from surrobench.tables.reader.numbers import is_number
from surrobench.tables.reader.source import CHUNK, ZIP_MARK

FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>')


def sheet_rows(content: bytes) -> Rows:
    """The rows of the one visible sheet that holds a table, as text."""
    try:
        if content.startswith(ZIP_MARK):
            _check_archive(ZipFile(BytesIO(content)))
        sheet = _only_table(CalamineWorkbook.from_filelike(BytesIO(content)))
    except (CalamineError, BadZipFile, zlib.error) as error:
        raise InputError(f"this is not a workbook that can be read ({error})") from None
    check_shape(sheet.height, sheet.width)
    rows: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
    first = sheet.start[0] + 1 if sheet.start else 1
    for line, row in enumerate(rows, start=first):
        yield line, [_text(cell) for cell in row]


def _check_archive(archive: ZipFile) -> None:
    """Calamine sets memory aside for the whole rectangle out to a sheet's farthest cell."""
    check_size(sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            continue
        rows = columns = 0
        with archive.open(name) as xml:
            while chunk := xml.read(CHUNK):
                cells = FILLED_CELL.findall(chunk)
                rows = max(rows, int(cells[-1][1]) if cells else 0)
                columns = max([columns, *map(_column_number, {letters for letters, _ in cells})])
                check_shape(rows, columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _only_table(workbook: CalamineWorkbook) -> CalamineSheet:
    sheets = [
        workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in filled if _holds_numbers(sheet)] or filled
    if not tables:
        raise InputError("the workbook is empty")
    if len(tables) > 1:
        names = ", ".join(repr(sheet.name) for sheet in tables)
        raise InputError(f"several sheets hold data ({names}); hide all but one, or save it alone")
    return tables[0]


def _holds_numbers(sheet: CalamineSheet) -> bool:
    """Tells a table from a sheet of notes. Numbers may be stored as text."""
    rows = sheet.to_python(nrows=100)
    return any(is_number(str(cell)) for row in rows for cell in row)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else str(cell)
