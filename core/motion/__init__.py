"""The data model, and the geometry that several tools need."""
