"""Running a scene: the tick loop, sessions that step one run, and the frames and results that it gives."""
