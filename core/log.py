"""The logger that takes all of Trickwise's warnings and news. Its name is public."""

import logging

log = logging.getLogger("trickwise")
