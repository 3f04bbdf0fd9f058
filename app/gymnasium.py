"""The public path of the Gymnasium adapters."""

from trickwise.learning.gymnasium import env, for_stable_baselines, vector_env

__all__ = ["env", "for_stable_baselines", "vector_env"]
