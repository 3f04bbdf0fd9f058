"""The site's templates, style and scripts. Every link is relative, so a proxy may move it."""
