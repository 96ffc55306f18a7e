"""What Key Poses needs to know about one action on one object."""
