"""Networks that learn Hits, for games that can carry no physics."""
