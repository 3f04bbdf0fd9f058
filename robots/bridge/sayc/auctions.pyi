# Everything here is for compiled callers: see auctions.pxd.
