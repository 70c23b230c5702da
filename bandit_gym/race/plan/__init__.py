"""From a user's arguments to a checked, frozen `Race`."""
