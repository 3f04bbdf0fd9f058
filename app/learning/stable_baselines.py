"""Stable-Baselines3 has an interface of its own for vector environments, which this one speaks."""

from collections.abc import Sequence
from typing import Any

from stable_baselines3.common.vec_env import VecEnv


class StableBaselinesEnv(VecEnv):  # type: ignore[misc]
    def __init__(self, tables: Any) -> None:
        self._tables = tables
        super().__init__(
            tables.num_envs, tables.single_observation_space, tables.single_action_space
        )

    def reset(self) -> Any:
        observations, _ = self._tables.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        observations, rewards, done, _, info = self._tables.step(self._actions)
        infos = [{"illegal": is_illegal} for is_illegal in info["illegal"].tolist()]
        for row in done.nonzero()[0]:
            infos[row]["terminal_observation"] = info["final_obs"][row]
        return observations, rewards, done, infos

    def env_method(self, method_name: str, *_: Any, indices: Any = None, **__: Any) -> list[Any]:
        """Only `action_masks` has an answer for each table."""
        rows = getattr(self._tables, method_name)()
        return [rows[row] for row in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._tables, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self._tables, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> Sequence[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        self._tables.close()
