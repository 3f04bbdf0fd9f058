"""How much the built-in robots gain on each other, on a seed that none was tuned on."""

import trickwise

MATCHES = (
    ("bridge", "sayc+heuristic", "sayc+basic", 2000),
    ("bridge", "neural+heuristic", "sayc+heuristic", 20_000),
    ("bridge", "sayc+pimc", "sayc+heuristic", 200),
    ("spades", "heuristic", "random", 10_000),
    ("spades", "ismcts", "heuristic", 60),
    ("spades", "ismcts", "ismcts,level=1", 80),
    ("schafkopf", "heuristic", "random", 10_000),
    ("schafkopf", "ismcts", "heuristic", 400),
    ("schafkopf", "ismcts", "ismcts,level=1", 800),
)


def matches() -> None:
    for game, robot, opponent, boards in MATCHES:
        result = trickwise.match(
            robot, opponent, game=game, boards=boards, seed="strength", progress=False
        )
        details = "".join(f"; {name} {pair}" for name, pair in result.details.items())
        print(f"  {game}, {boards:,} boards, faults {result.faults}{details}")
        print(f"    {result.verdict}", flush=True)
