"""Small pieces of wording for messages."""


def visible(text: str, keep: str = "") -> str:
    """`text` with control characters spelled out, so that none reaches the terminal."""
    if (text.replace(keep, "") if keep else text).isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else repr(c)[1:-1] for c in text)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    units = (("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))
    name, size = next((unit for unit in units if seconds >= unit[1]), units[-1])
    return f"{seconds / size:,.{0 if seconds >= 10 * size else 1}f} {name}"
