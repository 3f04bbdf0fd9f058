from trickwise.robots.search.evidence import Inference

INFERENCE: Inference
