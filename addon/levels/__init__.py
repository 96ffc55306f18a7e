"""Motion LoD in the scene: reading an original, and building its levels."""
