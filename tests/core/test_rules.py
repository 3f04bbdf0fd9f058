"""Reading a game's options."""

import pytest

from trickwise.core.errors import UsageError
from trickwise.core.game import GAME_NAMES, game_named
from trickwise.robots import BridgeRules, SchafkopfRules, SpadesRules


def test_an_unknown_game_lists_the_games():
    with pytest.raises(UsageError, match="bridge, spades, schafkopf"):
        game_named("skat")


@pytest.mark.parametrize("game", GAME_NAMES)
def test_an_unknown_rule_lists_the_valid_ones(game):
    rules = game_named(game).rules
    with pytest.raises(UsageError, match=", ".join(rules().as_dict())):
        rules.read({"revokes": "on"})


def test_a_misspelt_rule_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean 'jokers'"):
        SpadesRules.read({"joker": "on"})


@pytest.mark.parametrize(
    ("rules", "name", "value", "valid"),
    [
        (SpadesRules, "jokers", "maybe", "on or off"),
        (SpadesRules, "cards_passed", 3, "from 1 to 2"),
        (SpadesRules, "hand_limit", 0, "from 1 to 1000"),
        (SpadesRules, "floor", 200, "to -1"),
        (SpadesRules, "target", 10**30, "from 1 to 100000"),
        (SpadesRules, "nil_bonus", 1.5, "whole number"),
        (SpadesRules, "nil_bonus", True, "whole number"),
        (SchafkopfRules, "all_pass", "redeal", "throw_in or ramsch"),
        (BridgeRules, "conditions", None, "random or cycle"),
    ],
)
def test_an_invalid_value_lists_the_valid_ones(rules, name, value, valid):
    with pytest.raises(UsageError, match=f"{name} cannot be .*{valid}"):
        rules.read({name: value})


def test_rules_are_read_as_typed_on_a_command_line():
    typed = SpadesRules.read({"Jokers": "ON", "blind-nil": "no", "floor": " -50"})
    assert typed == SpadesRules(jokers=True, blind_nil=False, floor=-50)
    assert SpadesRules.read(typed.as_dict()) == typed


def test_a_rule_cannot_be_given_twice():
    with pytest.raises(UsageError, match="twice"):
        SpadesRules.read({"blind-nil": "on", "blind_nil": "off"})
