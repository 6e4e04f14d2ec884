"""The public library: `Project` for programs, and the API for plugins.

The names are listed in `__init__.pyi`. They load on first use, so that a command or a worker pays
only for the half that it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
