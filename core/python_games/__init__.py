"""Games whose rules are written in Python: their contract, and the table that runs them."""
