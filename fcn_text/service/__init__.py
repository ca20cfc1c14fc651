"""The HTTP service: files in, and boxes or redacted files out."""
