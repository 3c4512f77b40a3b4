"""Encodings, cells as typed, and our own output read back."""

import os
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surrobench.errors import InputError
from surrobench.store.csv_text import to_csv
from surrobench.tables.reader import read_table, read_table_and_text


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        path = tmp_path / "runs.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved


@pytest.mark.parametrize("rows", [1, 2500])
@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1250", "grubość;długość;naprężenie"),
        ("cp1250", "čas;síla;průhyb"),
        ("cp1251", "масса;сила;y"),
        ("gbk", "厚度(mm);载荷(N);位移(mm)"),
        ("shift_jis", "厚さ;長さ;応力"),
        ("cp1252", "T (°C);b;y"),
        ("cp1252", "d (µm);b;y"),
        ("cp1252", "Länge;b;y"),
        ("cp1252", "Ø;rho (kg/m³);A [mm²]"),
        ("cp1252", "température;débit;année"),
        ("cp1252", "T (°C);stress (N/mm²);densità"),
        ("utf-8", "µ;m³;y"),
        ("utf-16-le", "масса;b;y"),
        ("utf-16-be", "a;b;y"),
    ],
)
def test_the_encoding_is_found(saved, encoding, header, rows):
    text = header + "\r\n" + "1,5;20;3,25\r\n" * rows
    assert list(read_table(saved(text.encode(encoding)))) == header.split(";")


@pytest.mark.parametrize(
    ("written", "named"), [("cp1253", "cp1253"), ("mac_greek", "mac_greek"), ("utf-8-sig", "utf8")]
)
def test_a_named_encoding_overrules(saved, written, named):
    assert list(read_table(saved("πάχος,y\n1,2".encode(written)), named)) == ["πάχος", "y"]


@pytest.mark.parametrize(
    ("written", "named"),
    [("cp1252", "utf-8"), ("utf-16", "cp1252"), ("utf-8", "utf-16"), ("utf-8", "utf-9")],
)
def test_a_wrong_or_unknown_encoding_is_refused(saved, written, named):
    with pytest.raises(InputError, match=f"runs.csv: .*text in {named}; give --encoding"):
        read_table(saved("Länge,y\n1,2".encode(written)), named)


@pytest.mark.parametrize("rows", [1, 1500])
@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("1.10;-2e-3;NaN;a, b", "1.10;-2e-3;NaN;a, b"),
        ("12345678901234567891;007;;'=A1", "12345678901234567891;007;;=A1"),
        ("1,10; -2,50 ;;'-Ti", "1.10;-2.50;;-Ti"),
        ("1.234,50;1.250;n.a.;1,5 m", "1234.50;1250;n.a.;1,5 m"),
    ],
)
def test_cells_keep_their_text_and_it_reads_back(saved, typed, wanted, rows):
    path = saved("a;b;c;d\n" + f"{typed}\n1;2;3;x\n" * rows)
    frame, text = read_table_and_text(path)
    pd.testing.assert_frame_equal(frame, read_table(path))
    assert text.to_numpy().tolist() == [wanted.split(";"), ["1", "2", "3", "x"]] * rows
    pd.testing.assert_frame_equal(read_table(saved(to_csv(text))), frame)


def test_a_negative_number_as_text_is_written_as_a_number():
    table = pd.DataFrame({"a": ["-1.10", "+2e-3", "-1+A1", "-"]})
    assert to_csv(table) == b"a\n-1.10\n+2e-3\n'-1+A1\n'-\n"


def test_text_comes_from_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["a,b\n1.10,2"], daemon=True).start()
    frame, text = read_table_and_text(pipe)
    assert (frame["a"][0], text["a"][0]) == (1.1, "1.10")


LABELS = st.builds(
    "{}{}{}".format,
    st.text("'=+-@", max_size=3),
    st.sampled_from(["Ti", "A1", "é", "SUM(A1,B1)", 'x"y', "mild steel", "a;b", "a|b", "k=2"]),
    st.text("'-%", max_size=1),
)


@settings(max_examples=100)
@given(
    names=st.lists(LABELS, min_size=3, max_size=3, unique=True),
    rows=st.lists(st.tuples(LABELS, st.floats(allow_nan=False), LABELS), min_size=1, max_size=5),
    order=st.permutations(range(3)),
)
def test_our_own_output_reads_back(tmp_path_factory, names, rows, order):
    frame = pd.DataFrame(rows, columns=names).iloc[:, np.array(order)]
    path = tmp_path_factory.getbasetemp() / "own-output.csv"
    path.write_bytes(to_csv(frame))
    pd.testing.assert_frame_equal(read_table(path), frame, check_exact=True)
