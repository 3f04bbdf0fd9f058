"""A strict Blue Chip client that shares no code with Trickwise, and misbehaves on request.

It opens 1NT with five spades, otherwise passes, and plays its first legal card.
As a program: chip_client.py PORT SEAT [HABIT...]
"""

import os
import re
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

SEATS = ["North", "East", "South", "West"]
RANKS = "23456789TJQKA"


class Left(Exception):
    pass


class Restart(Exception):
    pass


class ChipClient:
    """The habit `what@n` goes wrong at the first call, or with `#` card, of the nth deal."""

    def __init__(self, port, seat, *habits, team="Testers"):
        self.socket = socket.create_connection(("127.0.0.1", int(port)), 30)
        self.file = self.socket.makefile("rb")
        self.seat, self.habits, self.team = seat, set(habits), team
        self.deals, self.heard = [], []

    def send(self, text):
        if "sloppy" in self.habits:
            text = text.upper().replace(" FOR ", " for  ") if '"' not in text else text
            text += {"PASSES": ". Alert.", "1NT": " Alert. strong"}.get(text.split()[-1], " ")
        if "unhurried" in self.habits and " ready for " in text:
            time.sleep(0.03)
        self.socket.sendall(text.encode() + (b"\n" if "sloppy" in self.habits else b"\r\n"))

    def hear(self, pattern):
        line = self.file.readline().decode()
        self.heard.append(line.strip())
        if "restarts" in self.habits and line.strip() == "Start of board" != pattern:
            if pattern.endswith("to lead"):  # BEN takes any line for its cue.
                return ()
            raise Restart
        if not (found := re.fullmatch(f"{pattern}\r\n", line)):
            raise Left(line)
        return found.groups()

    def ask(self, what, pattern):
        self.send(f"{self.seat} ready for {what}")
        return self.hear(pattern)

    def sit(self):
        self.send(f'Connecting "{self.team}" as {self.seat} using protocol version 18')
        [self.seat] = self.hear(rf'(\w+) \("{self.team}"\) seated')
        teams = self.ask("teams", 'Teams : N/S : "([^"]*)" E/W : "([^"]*)"')
        assert teams[SEATS.index(self.seat) % 2] == self.team
        self.send(f"{self.seat} ready to start")
        return self

    def play(self):
        """The manager's last line, or what this client did to leave."""
        try:
            self.hear("Start of board")
            while True:
                with suppress(Restart):
                    is_cut_short = self.play_board()
                    if "no-timing" not in self.habits and not is_cut_short:
                        self.hear(r"Timing - N/S : this board .*\d.* E/W : .*")
                    self.hear("Start of board")
        except Left as error:
            return str(error).strip()
        except OSError as error:  # The manager may have had its last word before it hung up.
            with suppress(OSError, ValueError):
                return self.file.readline().decode().strip()
            return str(error)
        finally:
            self.close()

    def close(self):
        self.file.close()
        self.socket.close()

    def misbehave(self, sign, illegal):
        for habit in [each for each in self.habits if each.endswith(f"{sign}{len(self.deals)}")]:
            self.habits.remove(habit)
            match habit.partition(sign)[0]:
                case "drop":
                    raise Left("dropped")
                case "late":
                    time.sleep(1.5)
                case "silent":
                    self.hear("nothing")
                case "garbage":
                    self.socket.sendall(b"\xff\x00\x1b[2J%s\r\n")
                case "endless":
                    while True:
                        self.socket.sendall(b"x" * 1000)
                case "chatter":
                    while True:
                        self.send(f"{self.seat} ready to start\r\n")
                case "cheat":
                    self.send(illegal)

    def hand(self, what, owner):
        suits = self.ask(what, rf"{owner}'s cards : S (.+)\. H (.+)\. D (.+)\. C (.+)\.")
        cards = [r + s for s, ranks in zip("SHDC", suits, strict=True) for r in ranks.split()]
        return [card for card in cards if card[0] != "-"]

    def play_board(self):
        board = r"Board number (\d+)\. Dealer (\w+)\. (Neither|N/S|E/W|Both) vulnerable\."
        number, dealer, vulnerable = self.ask("deal", board)
        hand = self.hand("cards", self.seat)
        self.deals.append((int(number), dealer, vulnerable, tuple(hand)))
        turn, calls, bids = SEATS.index(dealer), [], []
        while len(calls) < 4 or calls[-3:] != ["passes"] * 3:
            who = SEATS[turn % 4]
            if who == self.seat:
                self.misbehave("@", f"{who} redoubles")
                call = "bids 1NT" if not bids and hand[4][1] == "S" else "passes"
                self.send(f"{who} {call}")
            else:
                [call] = self.ask(f"{who}'s bid", rf"{who} (passes|(?:re)?doubles|bids \d\w+)")
            calls.append(call)
            if call.startswith("bids"):
                bids.append((turn % 4, call[6:]))
            turn += 1
        if bids and "bids-only" in self.habits:
            return True
        if bids:
            last, trumps = bids[-1]
            declarer = next(by for by, strain in bids if strain == trumps and by % 2 == last % 2)
            self.play_cards(hand, declarer, trumps)
        return False

    def play_cards(self, hand, declarer, trumps):
        me, dummy, leader = SEATS.index(self.seat), (declarer + 2) % 4, (declarer + 1) % 4
        hands, is_eager = {me: hand}, "eager" in self.habits and me not in (leader, dummy)
        if is_eager:
            hands[dummy] = self.hand("dummy", "Dummy")
            self.send(f"{self.seat} received dummy")
        for number in range(1, 14):
            trick = []
            for seat in [(leader + step) % 4 for step in range(4)]:
                if me == (declarer if seat == dummy else seat):
                    if not trick:
                        by_name = seat == dummy and "wbridge5" not in self.habits
                        self.hear(f"{'Dummy' if by_name else self.seat} to lead")
                    other = next(r + s for r in RANKS for s in "SHDC" if r + s not in hands[seat])
                    self.misbehave("#", f"{SEATS[seat]} plays {other}")
                    following = [card for card in hands[seat] if trick and card[1] == trick[0][1]]
                    card = (following or hands[seat])[0]
                    hands[seat].remove(card)
                    written = card[::-1] + ". a guess" if "sloppy" in self.habits else card
                    self.send(f"{SEATS[seat]} plays {written}")
                else:
                    is_dummy = seat == dummy or (me == dummy and "eager" in self.habits)
                    what = f"{'dummy' if is_dummy else SEATS[seat]}'s card to trick {number}"
                    [card] = self.ask(what, f"{SEATS[seat]} plays ([{RANKS}][SHDC])")
                trick.append(card)
                if dummy not in hands:
                    hands[dummy] = self.hand("dummy", "Dummy")
            ranks = [(s == trumps, s == trick[0][1], RANKS.index(r)) for r, s in trick]
            leader = (leader + ranks.index(max(ranks))) % 4


if __name__ == "__main__":
    port, seat, *habits = sys.argv[1:]
    with Path(os.environ["CHIP_PIDS"]).open("a") as pids:
        pids.write(f"{os.getpid()}\n")
    own = [habit.removeprefix(f"{seat}:") for habit in habits]
    if "slow-start" in own:
        time.sleep(1.2)
    ChipClient(port, seat, *[habit for habit in own if ":" not in habit]).sit().play()
    time.sleep(600)  # Some programs never end by themselves.
