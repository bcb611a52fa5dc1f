"""Tests of thunkery-ocamlrun."""
