"""The bidirectional GRU of Motomura et al., with and without attention."""
