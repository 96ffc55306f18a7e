"""Live input, as rows of a take."""
