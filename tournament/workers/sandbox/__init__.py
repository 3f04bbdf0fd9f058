"""`--sandbox`: strangers' robots in bubblewrap. docs/sandbox.md says what it stops."""
