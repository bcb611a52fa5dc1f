"""Runs the reference workloads on Thunkery and its peers, and compares them."""
