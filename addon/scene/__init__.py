"""Blender data to core arrays and back."""
