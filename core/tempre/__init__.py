"""Structured decoders for event temporal relation extraction.

The public API is the names in `__init__.pyi` and `tempre.testing`. Other submodules may change.
"""

import lazy_loader

# Names load on first use, so that `tempre --help` and `tempre decode` never pay for torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
