"""`python -m sograb_ros` is the `sograb` command."""

import sys

from sograb_ros.cli.main import main

sys.exit(main())
