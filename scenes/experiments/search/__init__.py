"""The parts of tuning: what is varied, what is sought, how it is searched, and what the search shows."""
