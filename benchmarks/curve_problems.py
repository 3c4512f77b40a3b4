"""Simulators whose output is a curve. Each maps points of the unit cube to one row of values."""

import numpy as np

from surrobench.arrays import Array

T = np.linspace(0, 1, 200)


def step_response(U: Array) -> Array:
    """A mass on a spring and a damper, under a sudden load."""
    mass, stiffness, damping, load = ([1, 60, 1, 1] + U * [1, 60, 3, 1]).T[:, :, None]
    natural, decay, t = np.sqrt(stiffness / mass), damping / (2 * mass), 3 * T
    damped = np.sqrt(natural**2 - decay**2)
    swing = np.cos(damped * t) + decay / damped * np.sin(damped * t)
    return load / stiffness * (1 - np.exp(-decay * t) * swing)


def epidemic(U: Array) -> Array:
    """The infectious share in an SEIR model over 200 days, by Euler's steps."""
    contact, onset, recovery, immune = ([0.35, 0.2, 0.08, 0] + U[:, :4] * [0.35, 0.3, 0.1, 0.2]).T
    s, e, i, days = 1 - immune, 0.0, 10 ** (U[:, 4] - 4), []
    for _ in T:
        days.append(i)
        for _ in range(4):
            caught, ill, well = contact * s * i / 4, onset * e / 4, recovery * i / 4
            s, e, i = s - caught, e + caught - ill, i + ill - well
    return np.transpose(days)


def resonance(U: Array) -> Array:
    """The amplitude of a forced oscillator against frequency: a sharp peak that moves."""
    mass, stiffness, damping, load = ([1, 60, 0.8, 1] + U * [1, 60, 1.2, 1]).T[:, :, None]
    frequency = 2 + 12 * T
    return load / np.hypot(stiffness - mass * frequency**2, damping * frequency)


def crush(U: Array) -> Array:
    """A tube's force against its shortening: a first peak, folds, and 3% of noise."""
    wall, width, strength, trigger, hardening = ([1, 1, 1, 0, 0] + U * [1, 0.5, 1, 1, 1]).T[
        ..., None
    ]
    level = strength * wall ** (5 / 3) * width ** (1 / 3) * (1 + 0.3 * hardening * T)
    folds = 0.25 * np.sin(30 * T / (wall * width**2) ** (1 / 3))
    peak = (1.5 - trigger) * np.exp(-(((T - 0.05) / 0.03) ** 2))
    noise = 0.03 * np.random.default_rng(0).standard_normal(folds.shape)
    return level * (1 - np.exp(-T / 0.015)) * (1 + peak + folds + noise)


def cooling(U: Array) -> Array:
    """A body that cools by convection and radiation, by Euler's steps."""
    heat, air, film, glow, mass, source = (
        [600, 280, 1, 0.2, 1, 0] + U * [600, 40, 4, 0.7, 2, 200]
    ).T
    found = []
    for _ in T:
        found.append(heat)
        heat = heat + (source - film * (heat - air) - 2e-8 * glow * (heat**4 - air**4)) / (
            200 * mass
        )
    return np.transpose(found)


SIMULATORS = {  # with the number of their inputs
    "step response": (step_response, 4),
    "epidemic": (epidemic, 5),
    "resonance": (resonance, 4),
    "crush": (crush, 5),
    "cooling": (cooling, 6),
}
