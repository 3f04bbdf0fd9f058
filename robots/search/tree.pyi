# Compiled code alone uses this module: see tree.pxd.
