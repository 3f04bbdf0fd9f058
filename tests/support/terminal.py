"""A command on a real pseudo-terminal."""

import os
from contextlib import contextmanager

import pexpect

from support.commands import COMMAND


class Screen(pexpect.spawn):
    def answer(self, prompt, line):
        self.expect_exact(prompt)
        shown = self.before
        self.sendline(line)
        return shown


@contextmanager
def terminal(*arguments):
    """The command must end by itself, with status 0."""
    with Screen(
        COMMAND[0],
        [*COMMAND[1:], *map(str, arguments)],
        encoding="utf-8",
        timeout=60,
        dimensions=(50, 120),
        env=os.environ | {"TERM": "xterm"},
    ) as screen:
        screen.delaybeforesend = None
        yield screen
        screen.expect(pexpect.EOF)
        assert screen.wait() == 0, screen.before
