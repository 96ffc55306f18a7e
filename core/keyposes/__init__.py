"""Key Poses: which frames matter, and curves through them."""
