"""Image data sets and their readers."""
