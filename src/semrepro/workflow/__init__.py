"""What Snakemake lacks: content keys, atomic outputs, publication, provenance and the launcher."""
