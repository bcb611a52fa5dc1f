"""Compares thunkery-ocamlrun with ocamlrun."""
