"""Inference over score arrays: CRF decoding and joint link selection. Independent of text, files and scorers."""
