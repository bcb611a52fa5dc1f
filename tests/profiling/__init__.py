"""Each format, in the program that people read it with."""
