# Compiled code alone uses this module: see payment.pxd.
