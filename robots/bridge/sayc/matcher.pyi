# Everything here is for compiled callers: see matcher.pxd.
