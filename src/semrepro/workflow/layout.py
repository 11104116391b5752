"""The names inside a results directory."""

FORMAT_VERSION = 2

STEPS = "steps"
"""Holds one directory per job: `steps/<rule>/[<wildcard>/...]<key>/`."""
RECORD = "record.json"
"""In a job's directory: its identity, its outputs' hashes, its duration and its memory."""
FILE_CACHE = f"{STEPS}/file_cache.json"
CURRENT_STEPS = f"{STEPS}/current.json"
"""The directories of the jobs that the last run's config uses."""
MANIFEST = "provenance/manifest.json"
"""The format version, and the hash of each published file."""
MANIFEST_COPY = f"{STEPS}/manifest.json"
"""Identifies the published files after `provenance/` has been deleted."""
DIRECTORY_TIMESTAMP = ".snakemake_timestamp"
"""Snakemake's own file in each directory output."""
