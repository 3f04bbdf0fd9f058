"""A robot's random numbers, for Python."""

cimport cython
from libc.stdint cimport uint64_t

from trickwise.core.sets cimport ActionSet


@cython.final
cdef class Random:
    """Reproducible random numbers. The methods mean what they do in the `random` module."""

    def __cinit__(self, uint64_t state=0):
        self.rng.state = state

    def random(self):
        return fraction(&self.rng)

    def uniform(self, double low, double high):
        return low + (high - low) * fraction(&self.rng)

    def choice(self, choices):
        cdef ActionSet members
        if isinstance(choices, ActionSet) and (<ActionSet>choices).bits:
            members = choices
            return members.vocabulary.member(pick(&self.rng, members.bits))
        if not len(choices):
            raise IndexError("cannot choose from an empty sequence")
        return choices[below(&self.rng, len(choices))]

    def randrange(self, *bounds):
        numbers = range(*bounds)
        size = -((numbers.start - numbers.stop) // numbers.step)
        if size < 1 << 62:
            return self.choice(numbers)
        return numbers.start + numbers.step * (self.getrandbits(size.bit_length() + 64) % size)

    def randint(self, low, high):
        return self.randrange(low, high + 1)

    def getrandbits(self, int bits):
        """A whole number of so many random bits, such as for seeding NumPy's generator."""
        if not 0 <= bits <= 4096:
            raise ValueError("ask for 0 to 4096 bits")
        number = 0
        for _ in range(0, bits, 64):
            number = number << 64 | <object>next_word(&self.rng)
        return number & ((<object>1 << bits) - 1)

    def shuffle(self, items):
        for last in range(len(items) - 1, 0, -1):
            other = below(&self.rng, last + 1)
            items[last], items[other] = items[other], items[last]

    def sample(self, population, k):
        items = list(population)
        if not 0 <= k <= len(items):
            raise ValueError(f"cannot sample {k} of {len(items)}")
        self.shuffle(items)
        return items[:k]

    def __reduce__(self):
        return Random, (self.rng.state,)
