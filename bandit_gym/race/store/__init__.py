"""Results as a folder, and back."""
