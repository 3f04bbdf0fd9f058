"""The driver: plans a tournament, hands its boards out and stores what comes back."""
