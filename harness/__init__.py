"""Train, score and rank code summarization and translation systems.

The public names are listed in `__init__.pyi`. Each loads its module on first use, so that a command starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
