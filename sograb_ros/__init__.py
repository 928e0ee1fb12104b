"""Benchmarks of how a robot handles soft things: grasps, cloth and foam."""

import pkgutil

__version__ = "0.1.0"

# A checkout holds no generated messages, so it borrows those of the installed package.
__path__ = pkgutil.extend_path(__path__, __name__)
