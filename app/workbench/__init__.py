"""The robot author's tools: new, check, ask, debug, suite, study, tune and solve."""
