"""The perirhinal study's section of the report."""
