"""Sorting a set of images into folders, for ``mossae-lab sort`` and for lesson 10's lab."""
