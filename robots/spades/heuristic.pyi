from trickwise.robots.spades.robot import SpadesRobot

class Heuristic(SpadesRobot):
    def __init__(self, aggression: float = 0.0, nil_keenness: float = 0.0) -> None: ...
