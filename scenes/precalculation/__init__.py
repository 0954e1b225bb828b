"""Finding the model that a command names, and simulating play to build and audit its table."""
