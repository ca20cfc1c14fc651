"""Labelled pictures: their formats, the public sets, and synthetic ones."""
