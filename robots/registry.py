"""The names that robots go by."""

from importlib import import_module


def built_in(game: str) -> dict[str, str]:
    """Each built-in robot's `module:Class`, by name."""
    package = f"trickwise.robots.{game}"
    return {name: f"{package}.{at}" for name, at in import_module(package).BUILT_IN.items()}
