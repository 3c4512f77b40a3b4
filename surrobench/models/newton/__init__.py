"""Newton's method on the likelihood of a Gaussian process, for Kriging and `auto`."""
