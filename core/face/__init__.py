"""Face: from a capture and a few posed examples to the controls of any rig."""
