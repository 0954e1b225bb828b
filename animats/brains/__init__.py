"""The interface that every brain has, the built-in brains, and finding one by name."""
