from typing import final

@final
class Inference: ...
