"""Files of positions with the answers that are accepted or forbidden."""
