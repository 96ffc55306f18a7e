"""All that needs Blender and is not user interface."""
