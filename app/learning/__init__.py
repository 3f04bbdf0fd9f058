"""For training robots: `VectorEnv`, and the adapters for PettingZoo and OpenSpiel."""
