"""One module per file format. MNE reads the signals, and each module adds what MNE's reader drops or misreads."""
