"""From files as people keep them to a ``Dataset``: a module for each kind of source."""
