"""The built-in character, its clips and a take, made by code."""
