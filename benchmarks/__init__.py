import bot  # noqa: F401  (for its limit on threads, so that what is timed runs as the command does)
