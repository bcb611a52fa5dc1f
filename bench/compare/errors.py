"""The one error that ends a comparison."""


class BenchError(Exception):
    """A failure whose message is all that the user needs to see."""
