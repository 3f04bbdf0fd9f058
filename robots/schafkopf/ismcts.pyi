from trickwise.robots.schafkopf.robot import SchafkopfRobot

class ISMCTS(SchafkopfRobot):
    def __init__(self, level: int = 3) -> None: ...
