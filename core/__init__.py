"""The rules of the games. Its values are public by way of `trickwise.robots`."""

__all__: list[str] = []
