from typing import final

@final
class Book:
    @property
    def text(self) -> str: ...
    @property
    def address(self) -> int: ...

def book_of(text: str) -> Book: ...
