"""The subcommands of ``mossae-lab``, a module each. ``cli.py`` lists them."""
