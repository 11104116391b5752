"""Decoders of single trials, one per file, behind one scikit-learn contract."""
