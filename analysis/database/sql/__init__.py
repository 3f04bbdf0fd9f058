"""The SQL views: those of every game, then each game's own."""
