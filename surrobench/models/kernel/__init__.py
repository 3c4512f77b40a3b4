"""Kriging, radial basis interpolants and LSSVR."""
