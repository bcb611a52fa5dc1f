"""Tests of thunkery-lazy."""
