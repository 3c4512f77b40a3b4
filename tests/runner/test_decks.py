import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import surrobench as sb
from surrobench.errors import InputError
from surrobench.simulators.readings import Reading
from surrobench.simulators.templates import Template, field

EXAMPLES = Path(__file__).parents[2] / "examples"
NETLIST = """A low-pass filter
V1 in 0 DC 0 AC 1
R1 in out {{ R }}
C1 out 0 {{ "%.12e" | format(C) }}
.control
ac dec 200 1 1e6
meas ac corner when vm(out)=0.7071067812
ac lin 4 100 400
set wr_vecnames
wrdata gain.txt vm(out)
quit
.endc
.end
"""


def written(folder, function):
    (folder / "c.yaml").write_text(yaml.safe_dump({"functions": function}, sort_keys=False))
    return folder / "c.yaml"


@pytest.mark.skipif(not shutil.which("ngspice"), reason="there is no ngspice on the PATH")
def test_ngspice_gives_a_filters_closed_form(tmp_path):
    (tmp_path / "rc.cir").write_text(NETLIST)
    function = {
        "name": "rc",
        "command": ["ngspice", "-b", "rc.cir"],
        "template": "rc.cir",
        "inputs": {"R": "100:10000:log", "C": [1e-7, 1e-6]},
        "outputs": {
            "corner": {"pattern": r"^corner\s*=\s*(\S+)"},
            "gain": {"file": "gain.txt", "column": "vm(out)"},
        },
    }
    runs = sb.simulate(written(tmp_path, function), sb.sample("lhs", 4, inputs=function["inputs"]))
    corner = 1 / (2 * np.pi * runs.R * runs.C)
    np.testing.assert_allclose(runs.corner, corner, rtol=1e-4)
    for step in (1, 2, 3, 4):
        np.testing.assert_allclose(runs[f"gain_{step}"], 1 / np.hypot(1, 100 * step / corner), 1e-6)


def test_the_example_beam_bends_as_theory_says_and_gains_outputs_for_free(tmp_path):
    shutil.copy(EXAMPLES / "beam.py", tmp_path)
    (tmp_path / "beam.inp").write_text((EXAMPLES / "beam.inp").read_text().replace("0.4", "0.0"))
    (function,) = yaml.safe_load((EXAMPLES / "beam.yaml").read_text())["functions"]
    table = pd.DataFrame({"height": 60, "wall": [4, 1], "webs": 2, "material": "Al", "load": 3000})
    runs = sb.simulate(written(tmp_path, function), table, details=True, jobs=1)
    moment = (120 * 60**3 - 112 * 52**3) / 12
    assert runs.sag[0] == pytest.approx(3000 * 1000**3 / (3 * 70e3 * moment))
    assert runs.stress[0] == pytest.approx(3000 * 1000 * 30 / moment)
    assert runs.status.tolist() == ["ok", "failed"] and "buckles" in runs.output[1]
    assert "WALL             1.0\n" in Path(runs.folder[1], "beam.inp").read_text()
    function["outputs"]["w"] = {"file": "deflection.csv", "column": "w"}
    again = sb.simulate(written(tmp_path, function), table, details=True)
    assert again.folder.tolist() == runs.folder.tolist()
    assert (again.w_1[0], again.w_11[0]) == (0, runs.sag[0])


def test_values_are_text_in_the_deck_and_its_bytes_are_kept(tmp_path):
    (tmp_path / "deck").write_bytes(b"\xb5 {#\r\n{{ kind }}\r\nv = {{ a }}D+02\r\n")
    function = {
        "name": "copy",
        "command": ["cp", "deck", "out"],
        "template": "deck",
        "inputs": {"a": [0, 1], "kind": ["$(touch x) {{ a }}", "b"]},
        "outputs": {"v": {"file": "out", "pattern": r"v = (.*)$"}},
    }
    table = pd.DataFrame({"a": [0.25], "kind": "$(touch x) {{ a }}"})
    runs = sb.simulate(written(tmp_path, function), table, details=True)
    expected = b"\xb5 {#\r\n$(touch x) {{ a }}\r\nv = 0.25D+02\r\n"
    assert runs.v[0] == 25 and Path(runs.folder[0], "out").read_bytes() == expected
    for deck, cause in (
        ("{{ a }} {{ knd }}", "did you mean 'kind'"),
        ("{{ a }}", "place for kind"),
    ):
        (tmp_path / "deck").write_text(deck)
        with pytest.raises(InputError, match=cause):
            sb.simulate(tmp_path / "c.yaml", table)


def test_a_study_leaves_a_curve_out(tmp_path, caplog):
    caplog.set_level("INFO", "surrobench")
    (tmp_path / "deck").write_text("v {{ a }}\nv 0\n")
    outputs = {take: {"pattern": r"v (\S+)", "take": take} for take in ("max", "all")}
    function = {"name": "f", "command": ["cat", "deck"], "template": "deck", "outputs": outputs}
    config = written(tmp_path, function | {"inputs": {"a": [1, 2]}})
    config.write_text(config.read_text() + "models: linear\n")
    runs = sb.run(config, tmp_path / "out", 1)["runs"]
    assert runs.problem.tolist() == ["f:max"] and runs.nrmse[0] < 1e-9
    assert "Left out: f:all, since it is a curve" in caplog.text


@given(st.floats(1e-30, 1e30), st.sampled_from([-1, 1]), st.integers(8, 24))
def test_a_field_has_its_width_and_the_digits_that_fit(size, sign, width):
    text = field(sign * size, width)
    assert len(text) == width and "." in text
    assert float(text) == pytest.approx(sign * size, rel=5 * 10.0 ** -min(width - 6, 16), abs=0)


def test_copying_a_file_that_was_already_mentioned_makes_new_runs(tmp_path):
    (tmp_path / "deck").write_text("echo R {{ a }}; cat more.inc; true")
    (tmp_path / "more.inc").write_text("R 7")
    function = {"name": "f", "command": ["sh", "deck"], "template": "deck", "inputs": {"a": [0, 1]}}
    function["outputs"] = {"r": {"pattern": r"R (\S+)"}}
    for more, expected in (({}, 0.5), ({"copy": ["more.inc"]}, 7)):
        config = written(tmp_path, function | more)
        assert sb.simulate(config, pd.DataFrame({"a": [0.5]})).r[0] == expected


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"R (\d+)", "R 1e-06", "only '1' of the number 1e-06"),
        (r"R (\d+)", "R 12.5", "only '12' of"),
        (r"R ([\d.]+).*", "R 1.5D+03 m", "only '1.5' of"),
        (r"R ([\d.]+)", "R 1.234-105", "only '1.234' of"),
        (r"R (\S+)", "R 1.234-105", 1.234e-105),
        (r"R (\S+)", "R 10-200", "not a number"),
        (r"R (\d+)", "R 12. Done", 12),
        (r"R (.{4}).", "R 1.252.50", 1.25),
        (r"R ([\d.]+)", "R 1.5-2.5", 1.5),
    ],
)
def test_a_pattern_reads_a_whole_number_or_fails(tmp_path, pattern, text, expected):
    (tmp_path / "out").write_text(text)
    found = Reading("out", pattern, None, "last").read(tmp_path)
    assert expected in found if isinstance(expected, str) else found == expected


def test_a_deck_has_the_functions_of_formulas():
    deck = Template("deck", "{{ sqrt(a) | field(4) }} {{ ceil(pi) }} {{ exp }}")
    assert deck.used(("a", "exp")) == {"a", "exp"}
    assert deck.filled({"a": 2.25, "exp": 7}) == b" 1.5 4 7"
    with pytest.raises(InputError, match="cannot fill in deck.*sqrt"):
        deck.filled({"a": -1.0, "exp": 7})
