"""Crowds in the scene: stand-ins, their slots, and the nodes that place them."""
