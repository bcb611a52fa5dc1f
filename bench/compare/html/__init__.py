"""The comparison as one self-contained page, and its main chart as a file of its own."""
