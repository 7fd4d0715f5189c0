"""Reproduction of the experiments of Choi et al. (2005, 2006), from the corpus to the result tables."""
