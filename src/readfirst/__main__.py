"""`python -m readfirst`."""

import sys

from readfirst.commands.main import main

sys.exit(main())
