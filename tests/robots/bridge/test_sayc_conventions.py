"""Textbook hands for each of the Yellow Card's agreements."""

import pytest

from support.tables import table_with
from trickwise.robots import Hand
from trickwise.robots.bridge.sayc.robot import SAYC

# Each line is the auction so far, the next player's hand, and the call.
AGREEMENTS = {
    "raising a major": """
        1S P | 432.5432.J32.Q32 | Pass
        1S P | K32.A432.5432.32 | 2S
        1S P | K432.A432.K32.32 | 3S
        1S P | K5432.2.Q5432.32 | 4S
        1S P 2S P | AQ432.K32.K32.32 | Pass
        1S P 2S P | AKJ32.AK32.KJ2.2 | 4S
        1S P 3S P | AQJ32.AK32.Q32.2 | 4S
    """,
    "Jacoby 2NT": """
        1H P | A32.KQ32.A432.32 | 2NT
        1H P 2NT P | K32.AJ654.KQ65.2 | 3C
        1H P 2NT P | K54.AJ654.KJ5.54 | 4H
    """,
    "other responses": """
        1C P | KJ32.Q432.Q32.32 | 1H
        1C P | KJ432.Q5432.Q2.2 | 1S
        1D P | K32.Q32.Q32.J432 | 1NT
        1D P | KJ2.AQ2.K32.J432 | 2NT
        1S P | 32.KJ32.Q432.Q32 | 1NT
        1S P | 32.AKJ32.K32.Q32 | 2H
        1C P | AKQJ32.AK2.32.32 | 2S
    """,
    "opener's rebids": """
        1D P 1S P | 32.KQ2.AJ32.K432 | 1NT
        1D P 1S P | K2.KQ2.AQJ2.KJ32 | 2NT
        1D P 1S P | KJ32.32.AQ32.K32 | 2S
        1D P 1S P | KQ32.32.AKJ32.K2 | 3S
        1D P 1S P | AKJ2.2.AKJ32.K32 | 4H
        1D P 1S P | AKJ2.32.AKJ32.K2 | 4S
        1C 1D 1H P | 6.QJ6.AQT6.AQJT8 | 2C
        1D P 1S P | 32.K2.AQJ432.Q32 | 2D
        1D P 1S P | 32.A2.AKQ432.K32 | 3D
        1D P 1S P | 2.AQ32.AKJ32.K32 | 2H
        1H P 1S P | 2.AKJ32.AKQ2.K32 | 3D
        1H P 1S P | Q9.AKT85.652.AK3 | 2C
        1H P 2C P | K2.AKJ432.K32.32 | 2H
        1H P 2C P | KJ32.AKJ32.Q32.2 | 2H
    """,
    "responder's rebids": """
        1H P 1S P 2D P | KJ432.32.Q32.432 | 2H
        1H P 1S P 2D P | AJ432.2.KQ32.432 | 3D
        1H P 1S P 2D P | AJ32.32.Q32.KJ32 | 2NT
        1D P 1H P 2NT P | K32.KJ32.432.432 | 3NT
    """,
    "Stayman": """
        1NT P | KJ32.A432.Q32.32 | 2C
        1NT P 2C P | AQ32.KJ32.KQ2.J2 | 2H
        1NT P 2C P | AQ32.KJ2.KQ32.J2 | 2S
        1NT P 2C P | AQ2.KJ2.KQ32.J32 | 2D
        1NT P 2C P 2H P | KJ32.A432.K32.32 | 4H
        1NT P 2C P 2D P | KJ32.A432.K32.32 | 3NT
        1NT P 2C P 2H P 3NT P | AQ32.KJ32.KQ2.J2 | 4S
        2NT P | KJ32.Q432.432.32 | 3C
    """,
    "transfers": """
        1NT P | 32.65432.432.432 | 2D
        1NT P | KQ432.A32.Q32.32 | 2H
        1NT P 2H P | A2.KQ2.KJ32.K432 | 2S
        1NT P 2H P | AJ32.KQ2.KQ32.Q2 | 3S
        1NT P 2D P 2H P | 32.65432.432.432 | Pass
        1NT P 2H P 2S P | KQ432.A32.Q32.32 | 3NT
        1NT P 2H P 2S P | KQ5432.A32.Q32.2 | 4S
        1NT P 2H P 2S P 3NT P | AJ2.KQ2.KJ32.Q32 | 4S
        2NT P | 32.65432.432.432 | 3D
        1NT P | 32.32.QJ5432.432 | 2S
        1NT P 2S P 3C P | 32.32.QJ5432.432 | 3D
    """,
    "raising notrump": """
        1NT P | K32.Q32.J432.432 | Pass
        1NT P | K32.Q32.K5432.32 | 2NT
        1NT P | K32.Q32.KQ32.Q32 | 3NT
        1NT P | AK2.Q32.KQ32.Q32 | 4NT
        1NT P | AK2.KQ2.KQ32.Q32 | 6NT
    """,
    "strong two clubs": """
        2C P | 5432.432.432.432 | 2D
        2C P | KQJ32.K32.432.32 | 2S
        2C P 2D P | AKQ2.AK2.KJ2.Q32 | 2NT
        2C P 2D P | AK2.AKQJ32.AJ2.2 | 2H
        2C P 2D P 2NT P | 65432.432.432.32 | 3H
        2C P 2D P 2H P | 5432.432.432.432 | 4H
    """,
    "answering a pre-empt": """
        2S P | 32.KJ32.KJ32.K32 | Pass
        2S P | K32.A432.5432.32 | 3S
        2S P | K432.2.Q5432.432 | 4S
        2S P | K2.AQ32.KJ32.Q32 | 2NT
        2S P 2NT P | AQJ432.32.K32.32 | 3D
        2S P 2NT P | KQJ432.32.432.32 | 3S
        2S P 3S P | AQJ432.32.K32.32 | Pass
    """,
    "overcalls": """
        1D | AQJ32.K32.432.32 | 1S
        1S | 32.K32.AQJ32.K32 | 2D
        1H | K32.AQ2.KQ32.Q32 | 1NT
        1D | KQJ432.432.32.32 | 2S
        1H | Q32.KJ32.K32.K32 | Pass
        1D 1S P | K32.A432.5432.32 | 2S
        1D 1S P | K32.AK32.Q432.32 | 2D
        1C 1D P | QJT9.83.AKQ82.84 | 2C
        1D 1S P | 32.AQ2.KQ32.AJ32 | 3NT
        1H 1NT P | KQ432.432.432.32 | 2H
    """,
    "takeout doubles": """
        1H | AQ32.2.KJ32.K432 | X
        2S | 2.AQ32.KQ32.K432 | X
        1D | AKQ32.AK2.32.K32 | X
        1H X P | 5432.432.432.432 | 1S
        1H X P | KQ32.432.A432.J2 | 2S
        1H X P | 32.KQJT9.A32.432 | Pass
        1H X | K2.32.AJ432.K432 | XX
    """,
    "negative doubles": """
        1D 1S | 32.KQ32.432.K432 | X
        1C 1H | KQ32.32.K432.432 | X
        1C 1H | KQ432.32.K32.432 | 1S
        1C 1D | KQ32.K432.32.432 | X
        1D 1S X P | 32.AJ32.AK32.J32 | 2H
    """,
    "penalty doubles": """
        1NT | AK2.KQJ2.A32.432 | X
        1D 1NT | KJ2.QJ32.32.K432 | X
        1NT 2H | K32.KJ92.432.Q32 | X
        1S P 4S | KQJ9.A32.A32.432 | X
        1NT | AK2.KQJ2.J32.432 | Pass
        1NT X P | 5432.Q32.J32.432 | Pass
    """,
    "competing": """
        1H P 2H 2S | 32.AQ5432.K32.K2 | 3H
        1H P 2H 2S | 432.AQ432.K32.K2 | Pass
        1H 2C | K32.Q32.Q5432.32 | 2H
        1H P P | K32.AJ2.Q432.Q32 | 1NT
    """,
    "Blackwood and Gerber": """
        1S P 3S P | AKQ32.AKQ2.K32.2 | 4NT
        1S P 3S P 4NT P | KJ54.J4.QJ54.KJ3 | 5C
        1S P 3S P 4NT P | J654.J4.AQ54.Q43 | 5D
        1S P 3S P 4NT P | J654.54.A654.AJ3 | 5H
        1S P 3S P 4NT P 5C P | AKQ32.AKQ2.K32.2 | 5S
        1S P 3S P 4NT P 5D P | AKQ32.AKQ2.K32.2 | 6S
        1S P 3S P 4NT P 5H P | AKQJ32.AKQ2.KQ.2 | 5NT
        1S P 3S P 4NT P 5H P 5NT P | 7654.54.A654.AK3 | 6D
        1NT P | A2.K2.KQJ5432.K2 | 4C
        1NT P 4C P | KQ3.AQ3.A6.J6543 | 4S
        1S P 3S P 4NT 5D | J654.J4.AQ54.Q43 | Pass
        1S P 3S P 4NT 5D | KJ54.J4.QJ54.KJ3 | X
    """,
    "a person's conventional and forcing calls": """
        1H P 4NT P | K4.AQJ85.A83.872 | 5H
        1H P 2D P 2H P 4H P 4NT P | Q83.K75.AT97.AQ4 | 5H
        1NT P 4C P 4S P 5C P | AQ8.KJ7.K732.A87 | 5S
        1NT 2D 3D P | KJ85.AQ8.K73.A87 | 3S
        3C X P 4C P | KQ84.AJ73.K962.5 | 4S
        1C 2C P | 8432.Q84.J73.872 | 2S
        1S P 3S P 5NT P | KQ54.J4.QJ54.K43 | 7S
        1H P 4D P | K4.AQJ85.Q83.872 | 4H
    """,
    "two-suited overcalls": """
        1C | KQJ32.AJ432.32.2 | 2C
        1H | KQJ32.2.AJ432.32 | 2H
        1S | 2.32.KQJ32.AQ432 | 2NT
        1S 2NT P | 5432.5432.Q432.2 | 3D
        1H 2H P 2NT P | KQJ32.2.AJ432.32 | 3D
        1NT | KQJ32.AJ32.432.2 | 2C
        1NT 2C P | 32.Q432.J432.432 | 2H
    """,
    "asks and doubles after a two-suiter": """
        1NT 2C X P P | JT987.A873.Q4.AT | 2S
        1H 2H X P P | KQJ87.3.KJ842.72 | 2S
        1S 2NT X P P | 3.72.KQJ87.KJ842 | 3D
        1NT 2C P 2D P | KQJ87.KJ84.A3.72 | 2S
        1C 2C P 3C P | KQJ87.KJ842.3.72 | 3S
        1C 2C P 2NT P | KQJ87.KJ842.3.72 | 3S
        2D 4D P | 842.8743.J73.872 | 4H
    """,
    "conventions in less usual places": """
        1H P 3C P 3S P 4NT P 5D P | KQ.63.AK98.AKT96 | 6NT
        1D P 1S P 4H P | QJ542.AT4.73.972 | 4S
        1C X P P XX P | 842.8743.J73.872 | 1H
        1NT 2S 3C P | AQ8.KJ7.K732.A87 | 3NT
        1NT 3C 4C P | Q82.KJ7.AK32.A87 | 4D
        1NT P 2C P 2D P 4C P | AQ8.KJ7.K732.A87 | 4S
        1NT P 4C 4H | AQ8.KJ7.K732.A87 | 4S
        1NT P 2D P 2H P 4NT P | AQ8.KJ7.K732.A87 | 6H
        1D P P 1NT P 2C P | AQ8.Q97.KJ32.987 | 2D
        1H X 2NT P | K4.AQJ85.872.Q72 | 3H
    """,
    "more over notrump": """
        1NT P | KQ432.AJ32.32.32 | 2C
        1NT P 2C P 2D P | KQ432.AJ32.32.32 | 3S
        1NT P | 5432.J432.Q432.2 | 2C
        1NT P 2C P 2D P | 5432.J432.Q432.2 | Pass
        1NT P 2H P 2S P | KQ432.2.AQ432.32 | 3D
        1NT P | AKQ432.K2.Q32.32 | 3S
        3NT P | 65432.432.432.32 | 4H
        3NT P 4H P | AKQ.AKQ2.KJ2.A32 | 4S
    """,
    "fourth suit forcing": """
        1D P 1H P 1S P | K32.AKJ32.Q2.432 | 2C
        1D P 1H P 1S P 2C P | AJ32.Q32.AK32.32 | 2H
    """,
}
CASES = [
    pytest.param(*map(str.strip, line.split("|")), id=f"{name}: {line.strip()}")
    for name, lines in AGREEMENTS.items()
    for line in lines.strip().splitlines()
]


@pytest.mark.parametrize(("auction", "hand", "call"), CASES)
def test_textbook_hands(auction, hand, call):
    assert len(Hand(hand)) == 13
    seat = "NESW"[len(auction.split()) % 4]
    table = table_with("bridge", auction.replace("P", "Pass"), dealer="N", **{seat: hand})
    assert SAYC().bid(table.view()) == call


@pytest.mark.parametrize(
    ("auction", "hand"),
    [
        ("1NT Pass 3H Pass", "AQ8.KJ7.K732.A87"),
        ("2S Pass 3D Pass", "KQJ874.84.K73.87"),
        ("1S Pass 2S Pass 3C Pass", "K32.A432.5432.32"),
        ("1S 3H 4D Pass", "AQJ85.K4.A83.872"),
        ("1D 1S 2S Pass", "32.KQ2.AJ32.K432"),
        ("1H Pass 3H Pass 4C Pass", "K432.A432.K32.32"),
    ],
)
def test_a_persons_forcing_call_gets_a_bid(auction, hand):
    seat = "NESW"[len(auction.split()) % 4]
    assert SAYC().bid(table_with("bridge", auction, dealer="N", **{seat: hand}).view()).is_bid
