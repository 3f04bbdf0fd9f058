"""Opened results: every view, the leaderboard, and stored tables to replay."""
