from typing import final

from trickwise.core.rulebook import Rulebook

PHASES: dict[int, str]

def running_rules() -> int: ...
def interrupt_rules(kind: type[Exception]) -> None: ...

@final
class PythonRulebook(Rulebook): ...
