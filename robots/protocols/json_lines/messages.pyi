from typing import Any, final

from trickwise.core.view import View

@final
class ViewWriter:
    def _line(self, opening: bytes, view: View[Any, Any]) -> bytes: ...
