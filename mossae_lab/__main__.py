"""``python -m mossae_lab`` is the ``mossae-lab`` command."""

import sys

from mossae_lab.cli import main

if __name__ == "__main__":
    sys.exit(main())
