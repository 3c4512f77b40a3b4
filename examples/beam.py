"""A small finite-element solver: a tapered cantilever of rectangular tubes, with a load at its tip.

    python beam.py beam.inp

It writes beam.res and deflection.csv. Where a wall buckles, it stops as a real solver would.
"""

import sys
from pathlib import Path

MATERIALS = {"Al": (70e3, 2.7e-6), "Ti": (114e3, 4.4e-6), "Steel": (210e3, 7.85e-6)}  # MPa, kg/mm³
LENGTH, WIDTH, ELEMENTS = 1000.0, 120.0, 10  # mm
PLATE_BUCKLING = 3.6  # σ = 3.6 E (t / b)², for a long plate held at both edges


def read_deck(path):
    """A keyword stands in the columns 1 to 10, and its value in 11 to 20."""
    cards = [line for line in Path(path).read_text().splitlines() if line[:1] not in ("", "*")]
    return {card[:10].strip(): card[10:20].strip() for card in cards}


def section(height, wall, webs):
    """The area and the second moment of two flanges joined by webs."""
    hollow_width, hollow_height = WIDTH - webs * wall, height - 2 * wall
    area = WIDTH * height - hollow_width * hollow_height
    return area, (WIDTH * height**3 - hollow_width * hollow_height**3) / 12


def stiffness(EI, h):
    """Of an Euler-Bernoulli element, for the deflection and the slope at both ends."""
    rows = [[12, 6 * h, -12, 6 * h], [6 * h, 4 * h * h, -6 * h, 2 * h * h]]
    rows += [[-x for x in rows[0]], [6 * h, 2 * h * h, -6 * h, 4 * h * h]]
    return [[EI / h**3 * x for x in row] for row in rows]


def solve(K, f):
    """Gaussian elimination, which a positive definite matrix needs no pivots for."""
    for i, pivot in enumerate(K):
        for j in range(len(K)):
            if j != i and K[j][i]:
                share = K[j][i] / pivot[i]
                K[j] = [a - share * b for a, b in zip(K[j], pivot, strict=True)]
                f[j] -= share * f[i]
    return [force / K[i][i] for i, force in enumerate(f)]


def main(path):
    deck = read_deck(path)
    E, density = MATERIALS[deck["MATERIAL"]]
    height, wall, load = (float(deck[key]) for key in ("HEIGHT", "WALL", "LOAD"))
    webs, taper, h = int(deck["WEBS"]), float(deck["TAPER"]), LENGTH / ELEMENTS
    heights = [height * (1 - taper * (e + 0.5) / ELEMENTS) for e in range(ELEMENTS)]
    sections = [section(own, wall, webs) for own in heights]
    K = [[0.0] * (2 * ELEMENTS + 2) for _ in range(2 * ELEMENTS + 2)]
    for e, (_, moment) in enumerate(sections):
        for i, row in enumerate(stiffness(E * moment, h)):
            for j, value in enumerate(row):
                K[2 * e + i][2 * e + j] += value
    forces = [0.0] * (2 * ELEMENTS - 2) + [load, 0.0]
    u = [0.0, 0.0, *solve([row[2:] for row in K[2:]], forces)]
    curvatures = [
        6 * (u[2 * e + 2] - u[2 * e]) / h**2 - (4 * u[2 * e + 1] + 2 * u[2 * e + 3]) / h
        for e in range(ELEMENTS)
    ]
    stress = max(E * abs(k) * own / 2 for k, own in zip(curvatures, heights, strict=True))
    if stress > PLATE_BUCKLING * E * (wall * (webs - 1) / WIDTH) ** 2:
        sys.exit("ERROR: the flange buckles; no convergence")
    mass = density * h * sum(area for area, _ in sections)
    Path("beam.res").write_text(f"MASS       {mass:.8E}\nMAX STRESS {stress:.8E}\n")
    nodes = (f"{node * h:g},{u[2 * node]:.8e}\n" for node in range(ELEMENTS + 1))
    Path("deflection.csv").write_text("x,w\n" + "".join(nodes))


if __name__ == "__main__":
    main(sys.argv[1])
