"""Files as solvers, scripts and shells export them, each kind beside its innocent twin."""

import io
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from surrobench.errors import InputError
from surrobench.tables.lookup import find_column, lines_of
from surrobench.tables.reader import read_table

EXPORTS = Path(__file__).parent / "exports"
ROWS = [[1, 2.5, 30], [2, 5.25, 10], [3, -0.5, 20], [4, 7.75, 60]]
ABC, NONE = ["a", "b", "c"], ["x1", "x2", "x3"]
WITH_UNITS = ["gap (mm)", "Tip force (N)", "T"]


def data(separator=" ", start="", end="", rows=ROWS):
    return "".join(start + separator.join(map(str, row)) + end + "\n" for row in rows)


SPACED, COMMAS, TABS = data(), data(","), data("\t")


@pytest.mark.parametrize(
    ("file", "names", "relation"),
    [
        ("comsol_table.txt", ["gap (mm)", "power (W)", "Tip temperature (K)"], (300, -4, 0.5)),
        ("comsol_table.csv", ["gap (mm)", "power (W)", "Tip temperature (K)"], (300, -4, 0.5)),
        (
            "hash_header_spare_columns.csv",
            ["@@wall@@", "@@glass@@", "c0: Heat [kWh]"],
            (100, -5, 2),
        ),
        ("r_row_names.txt", ["depth", "speed", "wear"], (1, 2, 0.1)),
        ("polar_ruled.txt", ["alpha", "CD", "CL"], (0.2, 0.1, 0)),
    ],
)
def test_exports_hold_their_known_relation(file, names, relation):
    first, second, target = read_table(EXPORTS / file)[names].to_numpy().T
    assert len(target) == 12
    np.testing.assert_allclose(target, np.c_[np.ones(12), first, second] @ relation, atol=1e-12)


HEADED = [
    ("% Model:   fin.mph\n% Nodes:   4\n% gap (mm)   Tip force (N)   T\n" + SPACED, WITH_UNITS),
    ("% gap (mm) Tip force (N) T\n" + SPACED, WITH_UNITS),
    ("% Nodes,4\n% Description,a,b\n% gap (mm),Tip force (N),T\n" + COMMAS, WITH_UNITS),
    ("% x   T (K) @ t=0   T (K) @ t=1\n" + SPACED, ["x", "T (K) @ t=0", "T (K) @ t=1"]),
    ("\n   gap (mm)    Tip force (N)    T\n\n" + data("    ", "   ") + "\n\n", WITH_UNITS),
    ("t [s] F [N m] x\n" + SPACED, ["t [s]", "F [N m]", "x"]),
    ("% a b c\n" + SPACED, ABC),
    ("# a b c\n# first batch\n" + SPACED, ABC),
    ("# three short words\n# a b c\n" + SPACED, ABC),
    ("# t [s]  V [V]  m [kg]\n" + SPACED, ["t [s]", "V [V]", "m [kg]"]),
    ("#mass,radius,c\n" + COMMAS, ["mass", "radius", "c"]),
    ("% Model,fin,\n% a,b,c,\n" + data(",", end=","), ABC),
    ("```csv\na,b,c\n" + COMMAS + "```\n\x1a", ABC),
    ("! Made by a probe\n! a b c\n" + SPACED + "! The end\n", ABC),
    ("// a;b;c\n" + data(";"), ABC),
    ("# a,b,c\n# first three runs\n" + COMMAS, ABC),
    ("# a,Cl(k=2),100\n" + COMMAS, ["a", "Cl(k=2)", "100"]),
    ("; a b c\n" + SPACED, ABC),
    ("% Model,fin\n% a,T (K), Point: 3,c\n" + COMMAS, ["a", "T (K), Point: 3", "c"]),
    ("## a b c\n" + SPACED, ABC),
    ("#a,b,c\n" + COMMAS, ABC),
    ("#steps cycles c\n" + SPACED, ["steps", "cycles", "c"]),
    ("# of b c\n" + SPACED, ["of", "b", "c"]),
    ("% A note\n# rpm,mm,deg\n" + COMMAS, ["rpm", "mm", "deg"]),
    ("# a, b, c\n" + SPACED, ABC),
    ("a,b,c\n" + SPACED, ABC),
    ("a b c\n" + TABS, ABC),
    ("# a b c\n# [mm] [kg] [-]\n#\n# -------\n" + SPACED, ABC),
    ("# a,b,c\nmm,kg,s\n" + COMMAS, ABC),
    ("# Columns: a b c\n# Written on Monday\n" + SPACED, ABC),
    ("# Force coefficients\n# CofR : (0 0 0)\n#\n# a    \tb    \tc    \n" + data("    \t"), ABC),
    ('\n# Curve 0 of 1, 4 points\n# Curve title: "f(x)"\n# a b c\n' + SPACED + "\n\n", ABC),
    ('TITLE = "Wing"\nVARIABLES = "a", "b", "c"\nZONE I=4, F=POINT\n' + SPACED, ABC),
    ('VARIABLES="a","b","c"\nZONE T="one", I=4, F=POINT\n' + COMMAS, ABC),
    ('variables = "a"\n"b"\n"c"\nZONE T="1"\n I=4, J=1, K=1\n DT=(SINGLE SINGLE )\n' + SPACED, ABC),
    ("Variables: a, b, c\n" + COMMAS, ABC),
    ('"drag-rfile"\n"a" "b etc.."\n("a" "b" "c")\n' + SPACED, ABC),
    ('"drag-rfile"\n"a" "b" "c"\n("a" "b" "c")\n' + SPACED, ABC),
    ('(title "Drag")\n(labels "a" "b" "c")\n\n((xy/key/label "wall")\n' + TABS + ")\n", ABC),
    (
        "  Foil   Version 6.99\n\n Calculated polar for: W 12\n\n 1 1 Reynolds number fixed\n\n"
        " xtrf = 1.000 (top)\n Mach = 0.000  Re = 0.200 e 6\n\n  a  b  c\n ---- ---- ----\n"
        + SPACED,
        ABC,
    ),
    (
        "  filter\n  Transient Analysis  Sat Jan  2\n------\na   b   c   \n------\n"
        + data("\t", end="\t", rows=ROWS[:2])
        + "\f\na   b   c   \n------\n"
        + data("\t", end="\t", rows=ROWS[2:]),
        ABC,
    ),
    ("    a    b    c\n    _   ____  __\n\n" + SPACED, ABC),
    ("# Results\n\n| a | b | c |\n|---|:-:|--:|\n" + data(" | ", "| ", " |"), ABC),
    ("a|b|c\n-|-|-\n" + data("|"), ABC),
    (" a | b | c\n---+---+---\n" + data(" | ") + "(4 rows)\n", ABC),
    ("+---+\n| a | b | c |\n+===+\n" + data(" | ", "| ", " |") + "+---+\n4 rows in set\n", ABC),
    ("┌───┬─┐\n│ a │ b │ c │\n├───┼─┤\n" + data(" │ ", "│ ", " │") + "└───┴─┘\n", ABC),
    ("a  b     c\n-  ----  --\n" + SPACED + "\n(4 rows affected)\n", ABC),
    # Names that only look marked
    ("#,b,c\n" + COMMAS, ["#", "b", "c"]),
    ("#\ta\tb\tc\n" + TABS, ABC),
    ("#\tb\tc\n" + TABS, ["#", "b", "c"]),
    ("# of plies,b,c\n" + COMMAS, ["# of plies", "b", "c"]),
    ("# b c\n" + SPACED, ["#", "b", "c"]),
    ("% loss,b,c\n%,mm,kg\n" + COMMAS, ["% loss", "b", "c"]),
    ("%eval_id b c\n" + SPACED, ["%eval_id", "b", "c"]),
    ("# three short words\nrpm min deg\n" + SPACED, ["rpm", "min", "deg"]),
    ("%C,Mn,c\n" + COMMAS, ["%C", "Mn", "c"]),
    ("% C\t% Mn\tc\n" + TABS, ["% C", "% Mn", "c"]),
    ("x=0 x=1 x=2\n" + SPACED, ["x=0", "x=1", "x=2"]),
    ("# bx by bz\n" + SPACED, ["bx", "by", "bz"]),
    ("# three short words\nm g t\n" + SPACED, ["m", "g", "t"]),
    ("# Variables: load, speed, wear\na,b,c\n# p,q,r\n" + COMMAS, ABC),
    # Preambles that happen to have a word for each column
    ("# Created by Octave\n" + SPACED, NONE),
    ("# name: A\n# rows: 4\n# columns: 3\n" + SPACED, NONE),
    ("% Model: my fin\n" + SPACED, NONE),
    ("# Re=1e6 Mach=0.3 N=9\n" + SPACED, NONE),
    ("# Run 5 results\n" + SPACED, NONE),
    ("# 0 1.5 40\n" + SPACED, NONE),
    ("# my crash tests\n" + SPACED, NONE),
    ("# made by hand\n" + SPACED, NONE),
    ("# lengths in mm\n" + SPACED, NONE),
    ("# Wing study, final\n" + SPACED, NONE),
    ("# wing data\n" + SPACED, NONE),
    ("# Crash runs May\n" + COMMAS, NONE),
    ("Results for wing\n" + SPACED, NONE),
    ("my crash runs\n" + COMMAS, NONE),
    ("# my crash runs\n" + COMMAS, NONE),
]


@pytest.mark.parametrize(("text", "names"), HEADED, ids=range(len(HEADED)))
def test_the_header_is_found_and_nothing_else_is_taken_for_it(read, text, names):
    frame = read(text)
    assert list(frame) == names
    assert frame.to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# a b c\n# three short words\n" + SPACED, "lines 1 and 2 both look like a header"),
        ("Crash runs May\n# mass load time\n" + SPACED, "lines 1 and 2 both look like a header"),
        ('Crash runs May\n#"T (K)" "Peak force" c\n' + SPACED, "lines 1 and 2 both look like"),
        ("Inputs,,Output\n# a,b,c\n" + COMMAS, "lines 1 and 2 both look like a header"),
        ("# crash test results\n" + SPACED, "line 1 could be names or a title"),
    ],
)
def test_a_title_that_cannot_be_told_from_names_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("Table 1\na;b\n1;2\nSource: the lab", {"a": [1], "b": [2]}),
        ("Crash runs\nMade today\n\na,b\nmm,kg\n1,2", {"a": [1], "b": [2]}),
        ("# a,b\n# first batch\n1,2", {"a": [1], "b": [2]}),
        ("Date: today\nid;a\n#1;2", {"id": ["#1"], "a": [2]}),
        ("mark,a\n!,1\n% lost,2,", {"mark": ["!", "% lost"], "a": [1, 2]}),
        ("Job:,7\nalloy,a\nTi,2", {"alloy": ["Ti"], "a": [2]}),
        ("phase,a\nI:,1\nII:,2", {"phase": ["I:", "II:"], "a": [1, 2]}),
        ("a\n1\nSource: the lab", {"a": [1]}),
        ("a b c\n1 2 3\nSource: the lab", {"a": [1], "b": [2], "c": [3]}),
        ("# a note\n[x]\n1", {"[x]": [1]}),
        ("% loss\n1", {"% loss": [1]}),
        ("# rpm\n1", {"rpm": [1]}),
        ("# a note\nrpm\n1", {"rpm": [1]}),
        ("gap\n# first batch\n1", {"gap": [1]}),
        ("alloy\nAl 7075\nTi", {"alloy": ["Al 7075", "Ti"]}),
    ],
)
def test_tables_of_one_row_or_one_column(read, text, table):
    assert read(text).to_dict("list") == table


def test_a_long_export_keeps_its_names_and_lines(read):
    frame = read("% Model: fin\n% gap (mm)  Tip force (N)  T\n" + SPACED * 600)
    assert list(frame) == WITH_UNITS and frame.to_numpy().tolist() == ROWS * 600
    assert lines_of(frame)[-1] == 2402


def test_an_empty_last_column_keeps_its_name(read):
    assert list(read("# a,b,c,d\n" + data(",", end=","))) == ["a", "b", "c", "d"]


def test_marked_labels_are_data(read):
    assert read("kind,y\n% lost,1\n#2,2\n!,3")["kind"].tolist() == ["% lost", "#2", "!"]


def test_a_numbered_run_that_failed_is_kept(read):
    assert read("run,y\n#1,NaN\n#2,5")["run"].tolist() == ["#1", "#2"]


@pytest.mark.parametrize("row", ["!|NaN", "!|", "-|--"])
def test_a_row_without_numbers_is_no_comment_or_rule(read, row):
    assert len(read(f"mark|y\nok|1\n{row}\n! The end of a batch\n|---|\nok|2")) == 3


def test_a_note_below_a_table_whose_first_run_failed(read):
    assert read("a,b\nNaN,NaN\n1,2\nall runs converged").shape == (2, 2)


def test_a_name_is_found_by_its_mark_too(read):
    assert find_column(read("#bolts,b,c\n" + COMMAS), "#bolts") == "bolts"
    assert find_column(read("% Steels\n% carbon,b,c\n" + COMMAS), "% carbon") == "carbon"


@pytest.mark.parametrize(
    "text",
    [
        "b c\n" + SPACED,
        "b\tc\n" + TABS,
        "     b   c\n" + data("  "),
        '"b","c"\n' + "".join(f'"run {9 - a}",{b},{c}\n' for a, b, c in ROWS),
    ],
)
def test_row_names_need_no_name(read, text):
    frame = read(text)
    assert list(frame) == ["Unnamed: 0", "b", "c"]
    assert frame[["b", "c"]].to_numpy().tolist() == [row[1:] for row in ROWS]


@pytest.mark.parametrize(
    "text",
    [
        "run b\n" + SPACED,
        "b,c\n" + COMMAS,
        "Peak force\tc\n" + data("\t", rows=ROWS[::-1]),
        "b c\n" + data(rows=ROWS[::-1]),
    ],
)
def test_a_missing_name_shifts_no_column(read, text):
    with pytest.raises(InputError, match="line 2 has 3 cells, but the header has 2"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        (EXPORTS / "ltspice_steps.txt").read_text(),
        f"# a b c\n# Vs = 2\n{SPACED}\n\n# Vs = 4\n{SPACED}",
        f"a,b,c\nVs=2,,\n{COMMAS}Vs=4,,\n{COMMAS}",
        f"VARIABLES = a b c\nZONE Vs=2 I=4\n{SPACED}ZONE Vs=4 I=4\n{SPACED}",
        f"a b c\n% Vs=2\n{SPACED * 300}% Vs=4\n{SPACED * 300}",
        f"# a b c\n# Vs: 2\n{SPACED}# Vs: 4\n{SPACED}",
        f"a,b,c\n# Vs 2 V,,\n{COMMAS}# Vs 4 V,,\n{COMMAS}",
        f"a,b,c\n# run 1, Vs 2\n{COMMAS * 300}# run 2, Vs 4\n{COMMAS * 300}",
    ],
    ids=range(8),
)
def test_a_value_that_heads_each_block_is_never_lost(read, text):
    with pytest.raises(InputError, match="changes Vs from 2 to 4 .* make Vs a column"):
        read(text)


def test_remarks_and_labels_with_values_are_no_blocks(read):
    text = f"# seed=1\na b c\n{SPACED}# seed=1, again at t=4\n{SPACED}# seed=2\n"
    assert read(text).to_numpy().tolist() == ROWS * 2
    assert read("# k=0\ncase,y\nk=1,5\nk=2,6\nk=3,7")["y"].tolist() == [5, 6, 7]


@pytest.mark.parametrize(
    "remark", ["# batch {}", "# Date: {} May", "# restarted at {}", "# a = {}"]
)
def test_bookkeeping_and_settings_that_are_columns_lose_nothing(read, remark):
    text = f"a,b,c\n{remark.format(1)}\n{COMMAS}{remark.format(2)}\n{COMMAS}"
    assert read(text).to_numpy().tolist() == ROWS * 2


def test_values_in_blocks_are_refused(read):
    with pytest.raises(InputError, match="line 2: the values are in blocks"):
        read("VARIABLES = a b c\nZONE I=4, DATAPACKING=BLOCK\n" + SPACED)


def with_formulas(first, second):
    """A workbook with these two cells of XML in a column."""
    book = openpyxl.Workbook()
    for row in [["% C", "b"], [1, 111], [2, 222]]:
        book.active.append(row)
    book.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(content := io.BytesIO(), "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode().replace(' t="n"><v>111</v>', first)
            new.writestr(name, xml.replace(' t="n"><v>222</v>', second))
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        (EXPORTS / "uncalculated.xlsx").read_bytes(),
        with_formulas("><f>A2</f><v>1</v>", "><f>A3</f>"),
        with_formulas("><f>A2</f><v>1</v>", '><f t="shared" si="0"/><v></v>'),
        with_formulas("><f>A2</f><v>0</v>", "><f>A3</f><v>0</v>"),
    ],
    ids=range(4),
)
def test_formulas_without_values_are_refused(read, content):
    with pytest.raises(InputError, match="formulas have no values; open it and save it"):
        read(content)


@pytest.mark.parametrize(
    ("first", "value"), [("><f>A2-1</f><v>0</v>", 0), (' t="str"><f>""</f><v></v>', np.nan)]
)
def test_calculated_formulas_are_read(read, first, value):
    frame = read(with_formulas(first, '><f t="shared" si="0"/><v>4</v>'))
    assert list(frame) == ["% C", "b"]
    np.testing.assert_array_equal(frame["b"], [value, 4])
