"""The lessons, installed as ``mossae_lab.lessons``."""
