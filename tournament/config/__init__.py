"""What a user asks for: the options, spec files, and the check of robots and deals."""
