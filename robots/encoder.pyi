from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from trickwise.core.notation import Term

class Encoder:
    @property
    def layout(self) -> Mapping[str, slice]: ...
    @property
    def width(self) -> int: ...
    @property
    def actions(self) -> tuple[Term, ...]: ...
    def fill(
        self, view: object, observation: NDArray[np.float32], legal: NDArray[np.uint8]
    ) -> None: ...

def encoder_of(game: str) -> Encoder: ...
def encode(view: object) -> tuple[NDArray[np.float32], NDArray[np.bool_]]: ...
