"""Imports point one way in Cython too, which import-linter cannot read."""

import re

from support.outside import CHECKOUT

LAYERS = ["core", "robots", "tournament", "analysis"]


def test_no_file_imports_from_a_layer_above_it():
    for height, layer in enumerate(LAYERS):
        for path in (CHECKOUT / layer).rglob("*.p[yx]*"):
            if path.suffix != ".pyc":
                named = re.findall(
                    r"^\s*(?:from|c?import) trickwise\.?(\w*)", path.read_text(), re.M
                )
                assert set(named) <= set(LAYERS[: height + 1]), path
