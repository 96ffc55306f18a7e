"""What is stored in a .blend."""
