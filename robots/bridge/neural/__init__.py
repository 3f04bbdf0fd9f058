"""The learned bidder."""
