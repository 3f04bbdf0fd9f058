"""The system itself, one file a topic. docs/sayc.md explains the notation."""
