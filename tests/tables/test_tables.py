import gzip
import io
import os
import sys
import threading
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surrobench.errors import InputError
from surrobench.tables import reader as tables
from surrobench.tables.lookup import find_column, lines_of
from surrobench.tables.reader import read_table

TABLE = {"a": [1, 4], "b": [2.5, 5.25], "c": [3, 6]}
HEADERLESS = dict(zip(["x1", "x2", "x3"], TABLE.values(), strict=True))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n1,2.5,3\n4,5.25,6",
        "a;b;c\r\n1;2,5;3\r\n4;5,25;6\r\n",
        "a\tb\tc\t\r1\t2.5\t3\t\r4\t5.25\t6\t\r",
        "  a   b c\n 1  2.5\t3 \n 4 5.25 6",
        "a b c\n1 2,5 3\n4 5,25 6",
        'a, b, c\n"1", "2,5", 3\n4, "5,25", 6',
        "a,b,c\n1,2.5,3,\n4,5.25,6,\n",
        "Crash runs, May\n\na,b,c\n\n1,2.5,3\n,,\n4,5.25,6\n\n",
        "Crash runs,,\nProject:,7,\na,b,c\n1,2.5,3\n4,5.25,6\nSource: the lab",
        "sep=;\na;b;c\n1;2.5;3\n4;5.25;6",
        "a,b,c\nmm,[kg],m/s\n1,2.5,3\n4,5.25,6",
        "a,b,c\n-,-,-\n1,2.5,3\n4,5.25,6",
        "Inputs,,Output\na,b,c\n1,2.5,3\n4,5.25,6",
        "# a b c\n1 2.5 3\n# restarted\n4 5.25 6",
        "a,b,c\n1,2.5,3\na,b,c\n4,5.25,6",
        "a,b,c\n1,0.25D+01,3\n4,525e-2,6",
    ],
)
def test_layouts_give_the_same_table(read, text):
    assert read(text).to_dict("list") == TABLE


@pytest.mark.parametrize("text", ["1,2.5,3\n4,5.25,6", "Runs\n1 2.5  3\n4 5.25 6 "])
def test_headerless_columns_are_numbered_and_no_row_is_lost(read, text):
    assert read(text).to_dict("list") == HEADERLESS


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("Peak force\n1.5\n2.5", {"Peak force": [1.5, 2.5]}),
        ("7", {"x1": [7]}),
        ("a,m\n1,steel", {"a": [1], "m": ["steel"]}),
        ("m\nmild steel", {"m": ["mild steel"]}),
        (
            "id,m,f\n007,NA,=A1\n1_2,EU,<b>",
            {"id": ["007", "1_2"], "m": ["NA", "EU"], "f": ["=A1", "<b>"]},
        ),
        ("id,m\n007,NA", {"id": ["007"], "m": ["NA"]}),
        ('a,b\n"1,234",0.5\n"22,000",1', {"a": [1234, 22000], "b": [0.5, 1]}),
        ("a;b\n1.250;0,5\n1 000;−1,234", {"a": [1250, 1000], "b": [0.5, -1.234]}),
        ("t,100,200\n0.5,1.5,2.5", {"t": [0.5], "100": [1.5], "200": [2.5]}),
        (",a\n0,1.5\n1,2.5", {"Unnamed: 0": [0, 1], "a": [1.5, 2.5]}),
    ],
)
def test_tiny_tables_labels_and_spellings(read, text, table):
    assert read(text).to_dict("list") == table


def test_missing_values_and_line_numbers(read):
    frame = read("Title\n\na,b,y\n1,1,\n2,1,NaN\n\n3,1,#DIV/0!\n4,1,inf\n5,1,2")
    np.testing.assert_array_equal(frame["y"], [np.nan, np.nan, np.nan, np.inf, 2])
    assert frame.index.tolist() == [0, 1, 2, 3, 4]
    assert lines_of(frame).tolist() == [4, 5, 7, 8, 9]
    assert lines_of(frame[frame["a"] > 3]).tolist() == [8, 9]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;b\n7;1\n1,234;2", "line 3, column 'a': '1,234' could be 1234 or 1.234"),
        ("a,a\n1,2", "line 1: 2 columns are named 'a'"),
        ("a,b,c\n1,2\n3,4,5\n6,7,8", "line 2 has 2 cells, but the header has 3"),
        ("a,b\n1,2\n3,4,5\n6,7", "line 3 has 3 cells, but the header has 2"),
        ("T\n1,5\n2,5", "line 2 has 2 cells"),
        ("a,b\nmetres,tonnes\n1,2\n3,4", "lines 1 and 2 both look like a header"),
        ("oops,3\n1,2\n3,4", "line 1 could be names or data"),
        ('a,b\n1,"x\n2,y\n', "line 2 has a quotation mark"),
        ("n,a\nx,1\ny,2\nTotal,3", "line 4 .* summary"),
        ("a,b\n", "no rows of data"),
        ("\n\n", "empty"),
        (gzip.compress(b"a,b\n1,2\n" * 99)[:30], "gzip file is damaged"),
        (b"PK\x03\x04 broken", "not a workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither a workbook nor text"),
        (workbook(A=[["a"], [1]], B=[["b"], [2]]), r"several sheets hold data \('A', 'B'\)"),
    ],
    ids=range(15),
)
def test_doubtful_files_are_refused_with_file_place_and_cause(read, content, message):
    with pytest.raises(InputError, match=f"runs.txt: .*{message}"):
        read(content)


def test_workbook_with_notes_title_and_errors(read):
    rows = [["Runs"], [], [None, "id", "y"], [None, "007", 0.1], [None, "008", "#N/A"]]
    frame = read(workbook(Notes=[["About these runs"]], Data=rows))
    assert frame["id"].tolist() == ["007", "008"]
    np.testing.assert_array_equal(frame["y"], [0.1, np.nan])
    assert lines_of(frame).tolist() == [4, 5]


def test_standard_input_and_named_pipe(tmp_path, monkeypatch):
    content = gzip.compress(b"a,b,c\n1,2.5,3\n4,5.25,6")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read_table("-").to_dict("list") == TABLE
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert read_table(pipe).to_dict("list") == TABLE
    with pytest.raises(InputError, match="absent.csv: cannot be read"):
        read_table(tmp_path / "absent.csv")


DIALECTS = [(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), (" ", "."), ("|", ".")]
FLOATS = st.floats(allow_nan=False, allow_infinity=False)


@settings(max_examples=150)
@given(
    rows=st.lists(st.tuples(FLOATS, FLOATS, st.sampled_from(["NA", "é", "=A1"])), max_size=6),
    dialect=st.sampled_from(DIALECTS),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    header=st.booleans(),
    trailing=st.booleans(),
    packed=st.booleans(),
)
def test_round_trip(tmp_path_factory, rows, dialect, encoding, ending, header, trailing, packed):
    separator, mark = dialect
    names = ["Länge", "T(°C)", "kind"] if header else ["x1", "x2", "x3"]
    frame = pd.DataFrame([*rows, (0.5, 0.25, "steel")], columns=names)
    ending = separator * trailing + ending
    lines = frame.to_csv(sep=separator, decimal=mark, header=header, index=False).splitlines()
    content = "".join(line + ending for line in lines).encode(encoding)
    path = tmp_path_factory.getbasetemp() / "round-trip"
    path.write_bytes(gzip.compress(content) if packed else content)
    pd.testing.assert_frame_equal(read_table(path), frame, check_exact=True)


def long_lines(separator=",", mark="."):
    floats = np.random.default_rng(0).integers(0, 0x7FF << 52, 2500).view(float)
    frame = pd.DataFrame({"n": range(2500), "m": ["NA", "EU"] * 1250, "y": floats})
    return frame, frame.to_csv(sep=separator, decimal=mark, index=False).splitlines()


@pytest.mark.parametrize(("separator", "mark"), DIALECTS)
def test_long_tables_round_trip_in_bulk(read, monkeypatch, separator, mark):
    frame, lines = long_lines(separator, mark)
    monkeypatch.delattr(tables, "table_of")
    found = read("\n".join(["Title", "", *lines]))
    pd.testing.assert_frame_equal(found, frame, check_exact=True)
    assert lines_of(found)[-1] == 2503


@pytest.mark.parametrize("separator", ", ")
@pytest.mark.parametrize(
    "line",
    [
        "",
        ",,",
        "1,EU",
        "1,EU,2,3",
        "1,EU,",
        "1,EU,n/a",
        "007,EU,1",
        "1,EU,oops",
        "n,m,y",
        "# a,b,1",
    ],
)
def test_an_odd_line_deep_in_a_long_table_is_read_as_in_a_short_one(
    read, monkeypatch, separator, line
):
    lines = long_lines(separator)[1]
    lines[1200] = line.replace(",", separator)

    def outcome():
        try:
            frame = read("\n".join(lines))
        except InputError as error:
            return str(error)
        return frame.to_csv(), frame.attrs

    in_bulk = outcome()
    monkeypatch.setattr(tables, "read_in_bulk", lambda text, separator: None)
    assert in_bulk == outcome()


def far_cell_workbook():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["BXX999999"] = 1, 2
    book.save(content := io.BytesIO())
    return content.getvalue()


def swelling_workbook():
    content = io.BytesIO(workbook(A=[["a"], [1]]))
    with (
        zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w") as member,
    ):
        for _ in range(51):
            member.write(bytes(10**7))
    return content.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "a\n" + "1\n" * 1_000_001, "1,000,000 rows"),
        (lambda: ("1," * 2000 + "1\n") * 3, "2,000 columns"),
        (lambda: gzip.compress(b"1,2\n" * 10**6) * 1000, "1,000,000 rows"),
        (lambda: gzip.compress(b"1" * 10**7) * 1000, "a line is over 1 MB"),
        (far_cell_workbook, "50,000,000 cells"),
        (swelling_workbook, "more than 500 MB"),
    ],
)
def test_limits_are_refused_in_little_memory(read, make, message):
    content = make()
    read("a\n1")  # loads what every reading needs
    tracemalloc.start()
    with pytest.raises(InputError, match=message):
        read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6


def test_find_column():
    names = ["Peak force", "T", "t", "mass"]
    assert find_column(pd.DataFrame(columns=names), " peak  FORCE ") == "Peak force"
    assert find_column(names, " t") == "t"
    with pytest.raises(InputError, match="did you mean 'mass'"):
        find_column(names, "mas")
    with pytest.raises(InputError, match="could be 'Ab' or 'aB'"):
        find_column(["Ab", "aB"], "ab")
