"""From stored results to answers. Use it by way of `trickwise`."""

__all__: list[str] = []
