# Everything here is for compiled callers: see system.pxd.
