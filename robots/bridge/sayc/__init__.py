"""The Standard American Yellow Card: tables of calls, and the matcher that runs them."""
