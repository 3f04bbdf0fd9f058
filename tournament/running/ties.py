"""When the cards of a board are certain to be played alike wherever it is bid alike."""

from collections.abc import Collection, Sequence

from trickwise.core.game import game_named
from trickwise.robots.loading.entrant import Entrant, Part
from trickwise.tournament.engine.job import PlaySettings

AUDITED_BOARDS = 8
"""A user's card player plays so many in full, so that the audit sees its play."""


def has_own_player(entrant: Entrant) -> bool:
    player = entrant.part_for("play")
    return bool(player.code or player.starts_program)


def obstacle(
    pair: Sequence[Entrant], settings: PlaySettings, repeatable: Collection[str]
) -> str | None:
    """Why two robots' ties must be played out, if they must. The audit vouches for `repeatable`."""
    game, (one, other) = game_named(settings.game), pair
    player = one.part_for("play")
    if game.in_python:
        return "a game in Python may ask for a call at any time"
    if "play" in game.idle_methods(settings.rules, ()):
        return "no cards are played in any case"
    if game.is_field_scored(settings.rules):
        return "each table's score is needed for the field"
    if _source(player) != _source(other.part_for("play")):
        return "they have different card players"
    if any((each.batch_size or 1) > 1 for each in pair):
        return "a batch plays its boards together"
    if any((each.concurrency or 1) > 1 for each in pair):
        return "an async robot's tables are played together"
    reads_cards = has_own_player(one) or player.class_name in game.robots.card_readers
    if reads_cards and one.convention_card != other.convention_card:
        return "their convention cards differ, and the card player may read those"
    if not has_own_player(one):
        return None
    if game.rulebook(settings.rules).max_hands > 1 or any(map(_shares_state, pair)):
        return "the card player may keep state from the bidding, or from earlier hands"
    if not all(each.name in repeatable for each in pair):
        return "the audit has not found that they repeat their moves"
    return None


def _source(part: Part) -> object:
    return part.source, part.snapshot and part.snapshot.key, part.python


def _shares_state(entrant: Entrant) -> bool:
    """Whether its bidder and its player have a file in common, such as a module with globals."""
    bidder, player = entrant.parts[0], entrant.part_for("play")
    if bidder is player:
        return bool(player.methods - {"play"}) or player.starts_program
    files = [
        {*map(part.snapshot.path_of, part.snapshot.digests)} if part.snapshot else set()
        for part in (bidder, player)
    ]
    return bool(files[0] & files[1])
