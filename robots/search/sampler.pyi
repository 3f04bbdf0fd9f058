# Compiled code alone uses this module: see sampler.pxd.
