"""Hits: a moment of physics, then the character's own reaction clips."""
