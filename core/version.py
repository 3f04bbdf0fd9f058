"""The release number. It lives in the lowest layer because workers and the store both need it."""

VERSION = __version__ = "0.4.0"
