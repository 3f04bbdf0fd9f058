"""The parameters to vary, as the points of a unit cube that the optimiser can move in."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median_low

from msgspec import Struct

from trickwise.core.errors import UsageError, brief
from trickwise.robots.loading.reference import Parameter, read_value

Values = dict[str, Parameter]
MAX_AXES = 40


class Varied(Struct, frozen=True):
    """A parameter with a range (of integers, if both `ends` are) or with a list of `choices`."""

    name: str
    ends: tuple[int | float, int | float] | None = None
    choices: tuple[Parameter, ...] = ()

    @property
    def axes(self) -> int:
        return len(self.choices) or 1

    @property
    def is_whole(self) -> bool:
        return all(type(end) is int for end in self.ends or [None])

    def value_at(self, point: Sequence[float]) -> Parameter:
        if not self.ends:
            return self.choices[max(range(self.axes), key=point.__getitem__)]
        low, high = self.ends
        if self.is_whole:
            return min(int(low) + int(point[0] * (high - low + 1)), int(high))
        return self._rounded(low + float(point[0]) * (high - low))

    def middle_of(self, values: Sequence[Parameter]) -> Parameter:
        if not self.ends:
            return Counter(values).most_common(1)[0][0]
        return median_low(values) if self.is_whole else self._rounded(fmean(map(float, values)))

    def _rounded(self, value: float) -> float:
        """To about a thousandth of the range, so that robots' names stay short."""
        assert self.ends
        low, high = self.ends
        places = 3 - int(f"{high - low:e}".partition("e")[2])
        return float(min(max(round(value, places), low), high))


def read_space(texts: Sequence[str]) -> list[Varied]:
    space = [_varied(text) for text in texts]
    for name, times in Counter(each.name for each in space).items():
        if times > 1:
            raise UsageError(f"{name} is varied twice")
    if not 0 < sum(each.axes for each in space) <= MAX_AXES:
        raise UsageError(f"vary 1 to {MAX_AXES} parameters, with each choice counting as one")
    return space


def _varied(text: str) -> Varied:
    name, _, rest = text.partition("=")
    name = name.strip().replace("-", "_")
    choices = tuple(dict.fromkeys(read_value(word.strip()) for word in rest.split(",")))
    if name.isidentifier() and len(choices) > 1 and "" not in choices:
        return Varied(name, choices=choices)
    low, _, high = (read_value(word.strip()) for word in rest.partition(":"))
    if not name.isidentifier() or isinstance(low, str | bool) or isinstance(high, str | bool):
        raise UsageError(f"write NAME=LOW:HIGH or NAME=ONE,OTHER, not {brief(text)}")
    if low == high:
        raise UsageError(f"in {text}, the two ends are equal, so there is nothing to vary")
    if not -1e15 < low < high < 1e15:
        raise UsageError(f"in {text}, the lower end comes first, and both are within 1e15")
    return Varied(name, (low, high))


def values_at(space: Sequence[Varied], point: Sequence[float]) -> Values:
    values, start = {}, 0
    for each in space:
        values[each.name] = each.value_at(point[start : start + each.axes])
        start += each.axes
    return values
