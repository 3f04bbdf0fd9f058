"""Trains the bridge bidder `neural`."""
