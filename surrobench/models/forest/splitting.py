"""One regression tree (Breiman, Friedman, Olshen and Stone, 1984), grown without sorting.

order[k] lists the tree's rows by rising input k. A node owns the same stretch of every list, and
a split parts each stretch in two, keeping its order. Row i counts bag[i] times.

With scikit-learn's DecisionTreeRegressor in its place, even with the checks off, tuning a forest
takes over five times as long on 20 or 200 rows.
"""

import numpy as np
from numba.extending import register_jitable

from surrobench.arrays import Array
from surrobench.jit import jit

LEAST_GAP = 1e-7  # on the unit cube; closer values are one level, told apart only by rounding

Nodes = tuple[Array, Array, Array, Array]  # children, column, threshold and value, as in `Trees`


def grow_tree(
    columns: Array,
    z: Array,
    bag: Array,
    order: Array,
    mtry: int,
    node_size: int,
    random: np.random.Generator,
) -> Nodes:
    """`columns` holds the inputs, one a row. The root is node 0. Overwrites `order`."""
    d, rows = order.shape
    most = 2 * rows - 1
    children, stretches = np.empty((2, most, 2), dtype=np.uint32)
    nodes = children, np.zeros(most, dtype=np.uint32), np.zeros(most), np.empty(most)
    draw = np.arange(d), random.random((rows, d)), mtry
    spare = np.empty(rows, dtype=np.uint32)
    count = _grow(columns, z, bag, order, draw, node_size, nodes, stretches, spare)
    children, column, threshold, value = (array[:count].copy() for array in nodes)
    return children, column, threshold, value


@jit(error_model="numpy")
def _grow(
    columns: Array,
    z: Array,
    bag: Array,
    order: Array,
    draw: tuple[Array, Array, int],
    node_size: int,
    nodes: Nodes,
    stretches: Array,
    spare: Array,
) -> int:
    """Fills in the nodes, breadth first, and returns their number."""
    children, column, threshold, value = nodes
    inputs, lots, mtry = draw
    stretches[0, 0], stretches[0, 1] = 0, order.shape[1]
    node, count, searches = 0, 1, 0
    while node < count:
        start, stop = stretches[node, 0], stretches[node, 1]
        weight, mean, varies = _summary(z, bag, order[0, start:stop])
        children[node, 0], children[node, 1], value[node] = node, node, mean
        best, split, left = -1.0, 0, 0
        if varies and stop - start > node_size:
            for drawn in range(len(inputs)):
                # Inputs are drawn beyond mtry for as long as none of them can be cut.
                if drawn >= mtry and left:
                    break
                k = _draw(inputs, drawn, lots[searches, drawn])
                gain, cut = _best_cut(columns[k], z, bag, order[k, start:stop], weight, mean, best)
                if cut:
                    best, split, left = gain, k, cut
            searches += 1
        if left:
            x, middle = columns[split], start + left
            column[node] = split
            threshold[node] = (x[order[split, middle - 1]] + x[order[split, middle]]) / 2
            for k in range(len(order)):
                _part(order[k, start:stop], x, threshold[node], spare)
            children[node, 0], children[node, 1] = count, count + 1
            stretches[count, 0], stretches[count, 1] = start, middle
            stretches[count + 1, 0], stretches[count + 1, 1] = middle, stop
            count += 2
        node += 1
    return count


@register_jitable
def _summary(z: Array, bag: Array, rows: Array) -> tuple[float, float, bool]:
    """The rows' weight, their mean output, and whether their outputs differ."""
    weight, total, varies = 0.0, 0.0, False
    for row in rows:
        weight += bag[row]
        total += bag[row] * z[row]
        varies |= z[row] != z[rows[0]]
    return weight, total / weight, varies


@register_jitable
def _draw(inputs: Array, drawn: int, lot: float) -> int:
    """One of inputs[drawn:], by a lot in [0, 1): a step of Fisher and Yates's shuffle."""
    place = drawn + int(lot * (len(inputs) - drawn))
    inputs[drawn], inputs[place] = inputs[place], inputs[drawn]
    return inputs[drawn]


@register_jitable
def _best_cut(
    x: Array, z: Array, bag: Array, rows: Array, weight: float, mean: float, to_beat: float
) -> tuple[float, int]:
    """The best gain along x and how many rows go left, which is 0 if no cut beats `to_beat`.

    The gain is the fall in mean squared error: s² / (w (weight − w)), where the rows on the left
    weigh w and their deviations from the mean sum to s.
    """
    w, s, cut = 0.0, 0.0, 0
    for i in range(len(rows) - 1):
        row = rows[i]
        w += bag[row]
        s += bag[row] * (z[row] - mean)
        balance = w * (weight - w)
        if s * s > to_beat * balance and x[rows[i + 1]] - x[row] > LEAST_GAP:
            to_beat, cut = s * s / balance, i + 1
    return to_beat, cut


@register_jitable
def _part(rows: Array, x: Array, threshold: float, spare: Array) -> None:
    """Moves the rows with x above the threshold to the end, keeping the order on both sides."""
    left = right = np.uint64(0)  # unsigned, so that no index is checked for a minus sign
    for row in rows:
        # Writing to both sides spares the processor a branch that it cannot guess.
        rows[left] = spare[right] = row
        above = x[row] > threshold
        left, right = left + np.uint64(not above), right + np.uint64(above)
    for i in range(right):
        rows[left + np.uint64(i)] = spare[i]
