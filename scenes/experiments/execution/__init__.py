"""Making the runs of a study, in this process, on workers or on a cluster, and saving their results."""
