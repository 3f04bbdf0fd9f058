# Compiled code alone uses this module: see bids.pxd.
