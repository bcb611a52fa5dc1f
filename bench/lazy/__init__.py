"""thunkery-lazy beside GHC, on the programs in examples/lazy/programs."""
