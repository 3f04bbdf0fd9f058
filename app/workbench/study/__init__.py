"""Judging one decision over many possible deals."""
