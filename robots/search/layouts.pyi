# Compiled code alone uses this module: see layouts.pxd.
