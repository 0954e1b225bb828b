"""What a scene is, and the TOML in which it is written."""
