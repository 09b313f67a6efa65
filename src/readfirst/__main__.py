"""`python -m readfirst`."""

import sys

from readfirst.commands.main import main

if __name__ == "__main__":
    sys.exit(main())
