"""A ladder's web site, and the client that uploads to it."""
