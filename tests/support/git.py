"""Real repositories, in the working folder."""

import subprocess

SETTINGS = "-c", "user.name=test", "-c", "user.email=test@localhost"


def git(*words):
    line = ["git", *SETTINGS, *words]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout.strip()


def commit(*options):
    git("add", "-A")
    git("commit", *options, "-m", "A version")
