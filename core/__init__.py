"""Solvers on plain arrays: metres, seconds, radians, Z up, quaternions w first."""
