from typing import final

@final
class Dealer:
    def __new__(cls, seed: str, pack: int, only_shuffles: bool = False) -> Dealer: ...
