"""Fitting the model to animals' scores."""
