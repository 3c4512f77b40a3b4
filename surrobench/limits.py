"""The sizes past which a table, a design or a config is refused."""

MOST_ROWS = 1_000_000
MOST_INPUTS = 2_000
FEWEST_ROWS = 3  # to fit a model
