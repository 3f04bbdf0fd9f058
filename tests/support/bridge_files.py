"""Small PBN and LIN texts, and ways to read them."""

from itertools import count
from pathlib import Path

import trickwise
from trickwise.core.bridge.files.reading import BridgeFile

HANDS = "9.43.KT763.KJ742 KQT8543.KQ.A8.T8 A.J862.J942.AQ93 J762.AT975.Q5.65"
DEAL = f"N:{HANDS}"
OTHER_DEAL = "N:AKQJT98765432... .AKQJT98765432.. ..AKQJT98765432. ...AKQJT98765432"
AUCTION = '[Auction "N"]\nPass 1S Pass 2S\nPass Pass Pass\n'
PLAY = '[Play "S"]\nCA C5 C2 C8\nC3 C6 CK CT\nD2 D5 D3 DA\n*\n'
CARDS = ["CA", "C5", "C2", "C8", "C3", "C6", "CK", "CT", "D3", "DA", "D2", "D5"]
LIN_DEAL = "md|3SAHJ862DJ942CAQ93,SJ762HAT975DQ5C65,S9H43DKT763CKJ742,|"
LIN_MOVES = "mb|p|mb|1S|mb|p|mb|2S|mb|p|mb|p|mb|p|pg||" + "".join(f"pc|{c}|" for c in CARDS)
LIN = f"pn|s,w,n,e|st||{LIN_DEAL}rh||ah|Board 7|sv|o|{LIN_MOVES}pg||mc|9|\n"

_numbers = count()


def game(sections="", **tags):
    """A tag set to None is left out."""
    tags = {"Board": 1, "Dealer": "N", "Vulnerable": "None", "Deal": DEAL} | tags
    lines = [f'[{name} "{value}"]\n' for name, value in tags.items() if value is not None]
    return f"{''.join(lines)}{sections}\n"


def room(name, home="Reds", away="Blues", sections="", **tags):
    tags = {"Contract": "2S", "Declarer": "E", "Result": 9 if name == "Open" else 6} | tags
    return game(sections, Room=name, HomeTeam=home, VisitTeam=away, **tags)


def saved(content, suffix=".pbn"):
    path = Path(f"file{next(_numbers)}{suffix}")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def records(content, suffix=".pbn"):
    """Without their line numbers."""
    found = list(BridgeFile(saved(content, suffix)))
    for record in found:
        record.line = 0
    return found


def imported(*contents):
    paths = [each if isinstance(each, Path) else saved(each) for each in contents]
    return trickwise.import_files(*paths, out=f"imported{next(_numbers)}")


def exported(results, to):
    results.export(to, path := Path(f"exported{next(_numbers)}.{to}"))
    return path


def views(results, *more):
    asked = ("* FROM results", "* FROM swings", "* FROM faults", *more)
    return [results.sql(f"SELECT {query} ORDER BY ALL") for query in asked]


def assert_pbn_keeps_all(results):
    extras = "* EXCLUDE (file, line) FROM records"
    assert views(imported(exported(results, "pbn")), extras) == views(results, extras)
