"""What labs are made of: the engine, the layout, the widgets, and bases that lessons share."""
