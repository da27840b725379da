"""Sequence models of 3D motifs: grammars for loops (JAR3D) and Bayesian networks for modules (RMDetect)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
