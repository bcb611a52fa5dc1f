"""What each program prints for a size, worked out by another method than the program's."""

import math
from collections.abc import Callable


def primes(n: int) -> int:
    """The sieve of Eratosthenes, as far as Rosser's bound."""
    limit = 12 if n < 6 else int(n * (math.log(n) + math.log(math.log(n))))
    is_prime = bytearray(2) + bytearray([1]) * (limit - 1)
    for p in range(2, math.isqrt(limit) + 1):
        if is_prime[p]:
            is_prime[p * p::p] = bytes(len(range(p * p, limit + 1, p)))
    return [p for p, flag in enumerate(is_prime) if flag][n - 1]


def hamming(n: int) -> int:
    """Bisects on how many there are up to a bound."""
    def count_up_to(bound: int) -> int:
        count = 0
        while bound > 0:
            rest = bound
            while rest > 0:
                count += rest.bit_length()
                rest //= 3
            bound //= 5
        return count

    low, high = 0, 1
    while count_up_to(high) < n:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if count_up_to(middle) < n else (low, middle)
    return high


def queens(n: int) -> int:
    """Backtracks, with a bit for each square of the next row that is attacked."""
    full = (1 << n) - 1

    def completions(columns: int, left: int, right: int) -> int:
        count = int(columns == full)
        free = full & ~(columns | left | right)
        while free:
            square = free & -free
            free -= square
            count += completions(columns | square, (left | square) << 1, (right | square) >> 1)
        return count

    return completions(0, 0, 0)


def e(n: int) -> int:
    """Sums the series in fixed point, with guard digits."""
    guard = 20
    total, term, k = 0, int(10 ** (n - 1 + guard)), 1
    while term:
        total, term, k = total + term, term // k, k + 1
    return total // int(10 ** guard)


def leak(n: int) -> int:
    return (n + 10) * (n + 11) // 2 - n


def ring(n: int) -> int:
    return 100 * n * (n + 1) // 2


ANSWERS: dict[str, Callable[[int], int]] = {
    answer.__name__: answer for answer in (primes, hamming, queens, e, leak, ring)}
