"""``python -m centroidal``."""

import sys

from centroidal.cli import main

sys.exit(main())
