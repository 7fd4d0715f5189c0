"""Feature extraction for the taggers and the link classifier.

Feature strings are the keys of stored weights, and an unknown feature silently gets weight zero. Changing one requires
a new feature version in `serialization.py`; tests/classic/features/test_pinned_features.py detects a change.
"""
