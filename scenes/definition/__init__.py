"""The definition of a scene: the `Scene` class, its TOML format, and the files that it needs."""
