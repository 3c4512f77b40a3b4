"""How every figure looks, and how it becomes a file."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from surrobench.reporting.words import abridged, one_line

FONT_SIZE = 7.5  # points
INK, GREY, PALE = "#1a1a1a", "#6b6b6b", "#e4e4e4"
# Okabe and Ito's palette, then colours from Paul Tol's. No fourteen colours are distinct to every
# eye, so each has its own marker too.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222"),
    *("#882255", "#999933", "#332288", "#44aa99", "#aa4499", "#888888", "#117733"),
)
MARKERS = "os^DvPX<>p*d"  # then the same again, hollow
MARKER_SIZES = {"s": 0.88, "D": 0.8, "*": 1.4, "P": 1.1, "X": 1.1, "p": 1.1}  # to look as large
SETTINGS = {
    "font.size": FONT_SIZE,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": PALE,
    "grid.linewidth": 0.5,
    "legend.loc": "upper center",
    "legend.frameon": False,
    "legend.borderpad": 0.0,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 1.1,
    **{f"{axis}tick.labelsize": FONT_SIZE - 0.5 for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2.5 for axis in "xy"},
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Publishers refuse Type 3.
    "savefig.dpi": 300,
}
UNDATED: dict[str, dict[str, str | None]] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
    "png": {},
}


class Look(NamedTuple):
    colour: str
    marker: str
    hollow: bool = False

    def points(self, size: float = 5.0, **changes: Any) -> dict[str, Any]:
        """Keywords for `plot`."""
        return {
            "color": self.colour,
            "marker": self.marker,
            "markersize": size * MARKER_SIZES.get(self.marker, 1.0) * (0.8 if self.hollow else 1),
            "markerfacecolor": "white" if self.hollow else self.colour,
            "markeredgecolor": self.colour if self.hollow else "white",
            "markeredgewidth": size / (5 if self.hollow else 14),
            "linestyle": "none",
        } | changes


def looks_of(models: Sequence[str]) -> dict[str, Look]:
    count = len(MARKERS)
    return {
        model: Look(COLOURS[i % len(COLOURS)], MARKERS[i % count], i // count % 2 == 1)
        for i, model in enumerate(models)
    }


@contextmanager
def house_style() -> Iterator[None]:
    """Figures are made and rendered inside this. The user's matplotlibrc has no say."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(SETTINGS)  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def render(figure: Figure, kind: str, name: str = "figure", creator: str = "") -> bytes:
    """The name seeds an SVG's ids, so that figures on one page share none."""
    content = io.BytesIO()
    metadata = UNDATED[kind] | ({"Creator": creator} if creator else {})
    with matplotlib.rc_context({"svg.hashsalt": name}):
        figure.savefig(content, format=kind, metadata=metadata)
    return content.getvalue()


@cache
def width_of(text: str, weight: str = "normal") -> float:
    """In inches."""
    font = FontProperties(size=FONT_SIZE, weight=weight)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def fitted(text: object, inches: float = 1.6, weight: str = "normal") -> str:
    """A user's text, on one line of at most this width."""
    whole = one_line(text)
    shown = abridged(whole, 200)
    while len(shown) > 3 and (width := width_of(shown, weight)) > inches:
        shown = abridged(whole, max(int(len(shown) * inches / width), 3))
    return shown
