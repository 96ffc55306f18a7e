"""Runs commands over many files, in worker processes. Nothing here needs Blender."""
