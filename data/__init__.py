"""The bundled data sets, installed as ``mossae_lab.bundled``."""
