from typing import final

from trickwise.core.errors import TrickwiseError
from trickwise.robots.search.evidence import Drawer

class NoWorldFound(TrickwiseError): ...

@final
class WorldMaker(Drawer): ...
