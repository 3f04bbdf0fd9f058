from trickwise.robots.spades.robot import SpadesRobot

class ISMCTS(SpadesRobot):
    def __init__(self, level: int = 3) -> None: ...
