from typing import Any

KINDS: tuple[str, ...]

def checked(values: dict[Any, Any], robots: int = 1) -> dict[str, bool | int | float | str]: ...
