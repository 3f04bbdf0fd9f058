"""`VectorEnv` for one learning side, as Gymnasium's environments. An episode is one table."""

from typing import Any, ClassVar

import numpy as np

from trickwise.core.errors import UsageError
from trickwise.core.game import DEFAULT_GAME, game_named
from trickwise.core.seats import read_seats
from trickwise.learning.vector_env import LARGEST, Step, VectorEnv

try:
    import gymnasium
    from gymnasium import spaces
    from gymnasium.vector.utils import batch_space
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "install Gymnasium with `pip install trickwise[gymnasium]`"
    ) from error


def vector_env(game: Any = DEFAULT_GAME, tables: int = 256, **options: Any) -> Any:
    """A vector environment. `options` are those of `VectorEnv`.

    Unless `robots` says otherwise, the learner has North's side, and a sound robot the other seats.
    """
    return _Tables(game, tables, options)


def env(game: Any = DEFAULT_GAME, **options: Any) -> Any:
    """The same with one table, as an ordinary environment."""
    return _Table(vector_env(game, 1, **options))


def for_stable_baselines(tables: Any) -> Any:
    """A `vector_env` as Stable-Baselines3's own kind of vector environment."""
    from trickwise.learning.stable_baselines import StableBaselinesEnv  # It imports PyTorch.

    return StableBaselinesEnv(tables)


class _Tables(gymnasium.vector.VectorEnv):  # type: ignore[misc]
    metadata: ClassVar = {"autoreset_mode": gymnasium.vector.AutoresetMode.SAME_STEP}

    def __init__(self, game: Any, tables: int, options: dict[str, Any]) -> None:
        found = game_named(game)
        rules = found.rules.read(options.get("rules") or {})
        seats, gap = found.seats(rules), 2 if found.has_partners(rules) else 4
        if options.get("robots") is None:
            others = "".join(seat for seat in seats if seat.code % gap)
            options = options | {"robots": {others: found.robots.steady}}
        self._env = VectorEnv(game, tables, **options)
        taken = {seat for letters in options["robots"] for seat in read_seats(letters)}
        self._seat, *more = (seat.code for seat in seats if seat not in taken)
        if any((each - self._seat) % gap for each in more):
            raise UsageError("one reward can serve only one side: give the other seats to `robots`")
        self.num_envs, self.actions, self.layout = tables, self._env.actions, self._env.layout
        self.single_action_space = spaces.Discrete(len(self.actions))
        self.single_observation_space = spaces.Box(
            -LARGEST, LARGEST, (self._env.width,), np.float32
        )
        self.action_space = batch_space(self.single_action_space, tables)
        self.observation_space = batch_space(self.single_observation_space, tables)
        self._step: Step | None = None

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[Any, Any]:
        """Deal from a seed. With none, the deals are the environment's own, and after that new."""
        if isinstance(options, dict) and not np.all(options.get("reset_mask", True)):
            raise UsageError("tables start again by themselves, so reset takes no reset_mask")
        deals = seed
        if seed is None and self._step:
            deals = int(self.np_random.integers(2**63))
        else:
            super().reset(seed=int.from_bytes(self._env.seed.encode()) if seed is None else seed)
        self._step = self._env.reset(deals)
        return self._step.observations, self._info()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """An action that is masked out gives way to the first legal one, as `info` then says."""
        chosen, legal = np.asarray(actions), self.action_masks()
        is_illegal = np.zeros(self.num_envs, bool)
        if chosen in self.action_space:
            is_illegal = ~legal[np.arange(self.num_envs), chosen]
            chosen = np.where(is_illegal, legal.argmax(axis=1), chosen)
        step = self._step = self._env.step(chosen)
        info = self._info(illegal=is_illegal)
        if step.done.any():  # Nothing follows the end of a table, so there is nothing to see.
            final = np.full(self.num_envs, None)
            for row in np.flatnonzero(step.done):
                final[row] = np.zeros(self._env.width, np.float32)
            info |= {"final_obs": final, "_final_obs": step.done}
            info |= {"final_info": {}, "_final_info": step.done}
        rewards = step.rewards[:, self._seat].astype(float)
        return step.observations, rewards, step.done, np.zeros_like(step.done), info

    def action_masks(self) -> Any:
        if not self._step:
            raise UsageError("call reset() first")
        return self._step.legal

    def _info(self, **more: Any) -> dict[str, Any]:
        assert self._step
        facts = {"action_mask": self._step.legal.view(np.int8), "board": self._step.board} | more
        return facts | {f"_{name}": np.ones(self.num_envs, bool) for name in facts}


class _Table(gymnasium.Env):  # type: ignore[misc]
    def __init__(self, tables: Any) -> None:
        self._tables, self.actions, self.layout = tables, tables.actions, tables.layout
        self.action_space = tables.single_action_space
        self.observation_space = tables.single_observation_space
        self._next_board: tuple[Any, Any] | None = None

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[Any, Any]:
        super().reset(seed=seed)
        waiting, self._next_board = self._next_board, None
        observations, info = waiting if waiting and seed is None else self._tables.reset(seed=seed)
        return observations[0], {name: info[name][0] for name in ("action_mask", "board")}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observations, rewards, done, _, info = self._tables.step(np.reshape(action, 1))
        self._next_board = (observations, info) if done[0] else None
        facts = {name: info[name][0] for name in ("action_mask", "illegal")}
        seen = info["final_obs"][0] if done[0] else observations[0]
        return seen, float(rewards[0]), bool(done[0]), False, facts

    def action_masks(self) -> Any:
        return self._tables.action_masks()[0]
