"""Playing tournaments and storing their results. Use it by way of `trickwise`."""

__all__: list[str] = []
