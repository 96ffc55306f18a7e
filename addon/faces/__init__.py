"""Face in the scene: controls, the stored set-up as a solver, and its result."""
