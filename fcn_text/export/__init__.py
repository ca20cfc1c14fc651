"""A model folder as files for other runtimes."""
