"""Every scene and brain through every interface, at the usual size and at ten times it."""
