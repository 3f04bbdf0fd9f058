# Compiled code alone uses this module: see contracts.pxd.
