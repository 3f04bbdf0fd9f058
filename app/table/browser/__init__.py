"""The card table in a browser: `trickwise play --web`."""
