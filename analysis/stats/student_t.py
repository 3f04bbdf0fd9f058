"""The 95% point of Student's t, for Python and for DuckDB, which lacks it."""

_FIRST_FIVE = (12.706205, 4.302653, 3.182446, 2.776445, 2.570582)
_SERIES = (
    1.959963984540054,
    2.372271230298562,
    2.8224986157396112,
    2.555849679507722,
    1.5895340533938225,
)
"""Cornish and Fisher's coefficients, for each power of 1 / freedom."""

T95_MACRO = f"""
    CREATE MACRO stored.t95(freedom) AS CASE
    WHEN freedom > 5 THEN {" + ".join(f"{c} / pow(freedom, {n})" for n, c in enumerate(_SERIES))}
    WHEN freedom > 0 THEN {list(_FIRST_FIVE)}[freedom]::DOUBLE END
"""


def t95(freedom: int) -> float | None:
    if freedom > 5:
        return sum(coefficient / freedom**power for power, coefficient in enumerate(_SERIES))
    return _FIRST_FIVE[freedom - 1] if freedom > 0 else None
