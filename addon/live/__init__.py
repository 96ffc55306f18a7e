"""The one live session."""
