"""The search for the best next term: over parents p, inputs x and knots t.

Given p, the pair p·max(0, ±(x − t)) spans what the line l = p·x and the hinge h = p·max(0, x − t)
span. With everything taken orthogonal to the terms so far, they lower the squared error by

    (l·z)² / l·l  +  (h·z − h·l l·z / l·l)² / (h·h − (h·l)² / l·l).

Running sums down the sorted x give a product for all knots in one sweep (Friedman's update).
The products are kept between steps, so each step only takes out the terms that are new.
"""

import numpy as np
from numba.extending import register_jitable

from surrobench.arrays import Array
from surrobench.jit import jit

ALPHA = 0.05  # Friedman's chance of fitting a run of noise
ROUNDING = 1e-10  # share of l·l below which what is left of a product is not trusted
HH, HL, HZ = range(3)  # rows of a table of products, which has a column for each knot
# The last column is for t = 0, where h is l. There, row HL keeps l·l as it was at first.


@jit(fastmath=True, error_model="numpy")
def best_child(
    parent: Array,
    used: Array,
    order: Array,
    descending: Array,
    residuals: Array,
    Q: Array,
    along: Array,
    seen: int,
    terms: int,
    tables: Array,
    minspan: int,
    endspan: int,
    rows: Array,
    scratch: Array,
) -> tuple[float, int, float, bool, bool]:
    """Brings a parent's `tables` from `seen` terms up to `terms`, and finds its best child.

    Returns the gain, the input, the knot, and whether the line and the hinge each add anything.
    """
    best = (0.0, 0, 0.0, False, False)
    p, x = scratch[0], scratch[1]
    for column in range(len(used)):
        if used[column]:
            continue
        table = tables[column]
        count = _support(parent, order[column], descending[column], rows, p, x)
        first, step, knots = _spacing(count, minspan, endspan, len(used), table.shape[1] - 1)
        if seen == 0:
            _start(table, rows, p, x, count, first, step, knots, residuals)
        for k in range(seen, terms, 2):
            # New tables start from the residuals, which hold nothing of the terms.
            za, zb = (along[k], along[k + 1]) if seen else (0.0, 0.0)
            _take_out(table, rows, p, x, count, first, step, knots, Q[k], Q[k + 1], za, zb, scratch)
        gain, knot, line = _best_knot(table, knots)
        if gain > best[0]:
            best = (gain, column, x[first + knot * step] if knot >= 0 else 0.0, line, knot >= 0)
    return best


@register_jitable(fastmath=True, error_model="numpy")
def _support(
    parent: Array, order: Array, descending: Array, rows: Array, p: Array, x: Array
) -> int:
    """Lists the rows where the parent is not 0, by falling x."""
    count = np.uint64(0)  # unsigned, so that Numba does not check for negative indices
    for i in range(len(order)):
        row = order[i]
        value = parent[row]
        rows[count], p[count], x[count] = row, value, descending[i]
        count += np.uint64(value != 0)
    return int(np.int64(count))


@register_jitable(fastmath=True, error_model="numpy")
def _spacing(count: int, minspan: int, endspan: int, d: int, most: int) -> tuple[int, int, int]:
    """The first knot's place among `count` sorted rows, the step to the next, and their number."""
    room = count - 1 - 2 * endspan
    if room < 0:
        return 0, 1, 0
    step = minspan or int(np.log2(d * count / -np.log(1 - ALPHA)) / 2.5)
    step = max(step, room // most + 1)
    return endspan + room % step // 2, step, room // step + 1


@register_jitable(fastmath=True, error_model="numpy")
def _start(
    table: Array,
    rows: Array,
    p: Array,
    x: Array,
    count: int,
    first: int,
    step: int,
    knots: int,
    z: Array,
) -> None:
    pp = ppx = ppxx = pz = pzx = 0.0
    i = np.uint64(0)
    for k in range(knots + 1):
        stop = np.uint64(first + k * step if k < knots else count)
        while i < stop:
            square, product = p[i] * p[i], p[i] * z[rows[i]]
            pp += square
            ppx += square * x[i]
            ppxx += square * x[i] * x[i]
            pz += product
            pzx += product * x[i]
            i += np.uint64(1)
        t = x[stop] if k < knots else 0.0
        table[HH, k] = ppxx - 2 * t * ppx + t * t * pp
        table[HL, k] = ppxx - t * ppx
        table[HZ, k] = pzx - t * pz


@register_jitable(fastmath=True, error_model="numpy")
def _take_out(
    table: Array,
    rows: Array,
    p: Array,
    x: Array,
    count: int,
    first: int,
    step: int,
    knots: int,
    a: Array,
    b: Array,
    za: float,
    zb: float,
    scratch: Array,
) -> None:
    """u·v −= (u·a)(v·a) + (u·b)(v·b), for two orthonormal terms a and b."""
    ha, hb = scratch[2], scratch[3]
    pa = pax = pb = pbx = 0.0
    i = np.uint64(0)
    for k in range(knots + 1):
        stop = np.uint64(first + k * step if k < knots else count)
        while i < stop:
            wa, wb = p[i] * a[rows[i]], p[i] * b[rows[i]]
            pa += wa
            pb += wb
            pax += wa * x[i]
            pbx += wb * x[i]
            i += np.uint64(1)
        t = x[stop] if k < knots else 0.0
        ha[k], hb[k] = pax - t * pa, pbx - t * pb
    whole = table[HL, knots]
    for k in range(knots + 1):
        table[HH, k] -= ha[k] * ha[k] + hb[k] * hb[k]
        table[HL, k] -= ha[k] * pax + hb[k] * pbx
        table[HZ, k] -= ha[k] * za + hb[k] * zb
    table[HL, knots] = whole


@register_jitable(fastmath=True, error_model="numpy")
def _best_knot(table: Array, knots: int) -> tuple[float, int, bool]:
    """The gain, the knot's number (−1 if no hinge adds anything), and whether the line is new."""
    ll, lz, noise = table[HH, knots], table[HZ, knots], ROUNDING * table[HL, knots]
    line = ll > noise
    inverse = 1 / ll if line else 0.0
    line_gain = lz * lz * inverse
    best, hinge_gain = -1, ROUNDING * line_gain
    for k in range(knots):
        slope = table[HL, k] * inverse
        hz, hh = table[HZ, k] - slope * lz, table[HH, k] - slope * table[HL, k]
        if hz * hz > hinge_gain * hh and hh > noise * (1 + slope * slope):
            best, hinge_gain = k, hz * hz / hh
    return line_gain + hinge_gain, best, line
