"""Agreement between two partitions."""

from collections import Counter
from math import comb


def adjusted_rand_index(first, second):
    def pairs(labels):
        return sum(comb(count, 2) for count in Counter(labels).values())

    expected = pairs(first) * pairs(second) / comb(len(first), 2)
    return (pairs(zip(first, second)) - expected) / ((pairs(first) + pairs(second)) / 2 - expected)
