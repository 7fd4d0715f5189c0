"""The scorer of Choi et al. (2005, 2006): hand-built features on a parse, CRFs and a link classifier."""
