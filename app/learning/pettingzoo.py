"""Each game as a PettingZoo environment, in which an episode is one table of one board."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, ClassVar

import numpy as np

from trickwise.core.errors import IllegalActionError, UsageError, brief
from trickwise.core.game import DEFAULT_GAME, game_named
from trickwise.learning.vector_env import LARGEST
from trickwise.robots.encoder import encode, encoder_of
from trickwise.table.table import Table

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "install PettingZoo with `pip install trickwise[pettingzoo]`"
    ) from error


AGENTS = ("player_0", "player_1", "player_2", "player_3")
"""North, East, South and West."""


def env(
    game: str = DEFAULT_GAME,
    rules: Mapping[str, bool | int | str] | None = None,
    render_mode: str | None = None,
) -> Any:
    """An environment with the observations and actions of `VectorEnv`."""
    return _InOrder(_Environment(game, rules, render_mode))


class _InOrder(OrderEnforcingWrapper):  # type: ignore[misc]
    def __copy__(self) -> Any:
        return deepcopy(self)  # A copy that shared the table would move with the original.


class _Environment(AECEnv):  # type: ignore[misc]
    metadata: ClassVar = {"name": "trickwise_v1", "render_modes": ["ansi", "human"]}

    def __init__(
        self, game: str, rules: Mapping[str, bool | int | str] | None, render_mode: str | None
    ) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise UsageError(f"render_mode is ansi or human, not {brief(render_mode)}")
        self._game, self._rules, self.render_mode = game_named(game).name, rules, render_mode
        self._table, encoder = Table(self._game, rules=rules), encoder_of(self._game)
        agents = AGENTS[: len(self._table.totals)]
        self.actions, self.possible_agents = encoder.actions, list(agents)
        self.action_spaces = {agent: spaces.Discrete(len(self.actions)) for agent in agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-LARGEST, LARGEST, (encoder.width,), np.float32),
                action_mask=spaces.Box(0, 1, (len(self.actions),), np.int8),
            )
            for agent in agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> None:
        """Start the first board of a seed or, with none, the next board."""
        if seed is not None:
            self._table = Table(self._game, seed=str(seed), rules=self._rules)
        self._table.start_board()
        self.agents = agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(agents, 0), dict.fromkeys(agents, 0)
        self.terminations, self.truncations = (dict.fromkeys(agents, False) for _ in range(2))
        self.infos: dict[str, Any] = {agent: {"board": self._table.board} for agent in agents}
        self._pass_the_turn()

    def observe(self, agent: str) -> dict[str, Any]:
        observation, legal = encode(self._table.view("NESW"[AGENTS.index(agent)]))
        return {"observation": observation, "action_mask": legal.astype(np.int8)}

    def step(self, action: Any) -> None:
        table, agent = self._table, self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        if action not in self.action_spaces[agent] or not encode(table.view())[1][action]:
            raise IllegalActionError(f"{agent} may not choose {brief(action)}: see its action_mask")
        table.step(self.actions[action])
        self._cumulative_rewards[agent] = 0
        self.rewards = dict(zip(self.possible_agents, table.scores or (0, 0, 0, 0), strict=False))
        self._accumulate_rewards()
        if table.is_over:
            self.terminations = dict.fromkeys(self.possible_agents, True)
        else:
            self._pass_the_turn()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self._table)
        return str(self._table) if self.render_mode == "ansi" else None

    def close(self) -> None:
        pass

    def _pass_the_turn(self) -> None:
        while self._table.to_act is None and not self._table.is_over:
            self._table.next_hand()
        self.agent_selection = AGENTS["NESW".index(self._table.to_act or "N")]
