"""The 95% point of Student's t distribution, as SQL. DuckDB has no function for it."""

# The series below is off by more than 0.001 up to here, so these are tabulated.
_FEW = (12.706205, 4.302653, 3.182446, 2.776445, 2.570582)
_NORMAL = 1.959963984540054


def t95_sql(freedom: str) -> str:
    """Cornish and Fisher's expansion of the quantile about the normal's. NULL for no freedom."""
    z = _NORMAL
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    series = " + ".join(f"{term} / pow({freedom}, {n})" for n, term in enumerate(terms, 1))
    return (
        f"CASE WHEN {freedom} > {len(_FEW)} THEN {z} + {series} "
        f"WHEN {freedom} > 0 THEN {list(_FEW)}[{freedom}]::DOUBLE END"
    )
