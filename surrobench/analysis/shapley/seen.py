"""How the inputs of a table vary together, from what is stated and what its rows show."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtri

from surrobench.analysis.shapley import Chains, Columns, check_size
from surrobench.analysis.shapley.conditional import has_levels
from surrobench.analysis.shapley.normality import copula_fits, normal_scores
from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.inputs import Inputs
from surrobench.inputs.observed import as_observed, assumptions
from surrobench.tables.audit.dependence import CHANCE_OF_A_FALSE_CORRELATION
from surrobench.validation.labels import some_rows
from surrobench.wording import listed

MOST_ROWS = 10_000  # More would narrow no interval.
Sets = Sequence[Sequence[str]]


def as_seen(
    inputs: Inputs, X: Array, dependent: Sets, stated: Collection[str] = ()
) -> Inputs | Chains:
    """`stated` inputs keep their distributions, and sets with stated correlations keep those."""
    inputs = as_observed(inputs, X, stated)
    correlated = {name for pair in inputs.correlations for name in pair[:2]}
    dependent = [names for names in dependent if not set(names) <= correlated]
    if not dependent:
        return Chains(inputs) if inputs.correlations else inputs
    check_size(inputs)
    X, fitted, tied = X[some_rows(len(X), MOST_ROWS)], [], []
    told = correlated | set(stated)
    for columns in _with_weak_links(inputs, X, dependent, told):
        names = [inputs[at] for at in columns]
        if not has_levels(X[:, columns]).any() and copula_fits(X[:, columns]):
            fitted.append(columns)
            continue
        for name in (name for name in names if name in told):
            raise InputError(
                f"{listed(names)} depend on each other in a way that no correlation describes, so "
                f"{name} can vary only as it does in the runs. State nothing for it, or set the "
                "runs' dependence aside with --assume-independent"
            )
        tied.append(columns)
    chains = Chains(inputs, X, tuple(fitted), tuple(tied))
    _ = chains.inputs  # refuses stated correlations that cannot exist beside those seen
    return chains


def _with_weak_links(inputs: Inputs, X: Array, dependent: Sets, told: set[str]) -> list[Columns]:
    """The audit names only strong dependence. Once there is some, all beyond chance counts."""
    Z, is_free = normal_scores(X), ~np.isin(inputs.names, [*told, *inputs.labels])
    distinct = np.array([len(np.unique(column)) for column in X.T])
    witnesses = np.maximum.outer(distinct, distinct)
    scores = abs(Z.T @ Z) / len(Z) * np.sqrt(witnesses)
    links = np.outer(is_free, is_free) & (
        scores > -ndtri(CHANCE_OF_A_FALSE_CORRELATION / len(inputs))
    )
    for columns in ([*map(inputs.index, names)] for names in dependent):
        links[np.ix_(columns, columns)] = True
    labels = connected_components(links, directed=False)[1]
    shared = np.flatnonzero(np.bincount(labels) > 1)
    return [tuple(np.flatnonzero(labels == label).tolist()) for label in shared]


def assumed(varying: Inputs | Chains, stated: Collection[str]) -> str:
    """In one line."""
    if isinstance(varying, Inputs):
        return f"Each input varies independently: {assumptions(varying, stated)}."
    inputs = varying.stated

    def named(columns: Columns) -> str:
        return listed(inputs[at] for at in columns)

    links = [f"{named(own)} vary together as in the rows" for own in varying.tied]
    links += [f"{named(own)} follow a Gaussian copula that fits the rows" for own in varying.fitted]
    if inputs.correlations:
        links.append(f"{named(tuple(inputs.copula.columns))} have the stated rank correlations")
    tied = {inputs[at] for own in varying.tied for at in own}
    rest = Inputs({name: how for name, how in inputs.variables.items() if name not in tied})
    spreads = f" Otherwise each varies independently: {assumptions(rest, stated)}." if rest else ""
    return f"These are Shapley effects, not Sobol indices, since {'; '.join(links)}.{spreads}"
