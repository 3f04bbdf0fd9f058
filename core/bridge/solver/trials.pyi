ROWS: int

def try_cards(
    hands: list[int], strain: int, leader: int, trick: list[int], need: int
) -> list[tuple[int, bool, int, int, list[int]]]: ...
