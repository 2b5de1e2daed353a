"""Sparse, out-of-core Markov language models, and a proofreader built on them.

`__init__.pyi` lists the public names. Each is imported when it is first used, so that importing
`ngram` costs little.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
