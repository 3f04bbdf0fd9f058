"""The system itself, one file a topic. docs/tables.md explains the notation."""
