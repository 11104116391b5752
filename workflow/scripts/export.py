from pathlib import Path

from semrepro.errors import exit_on_input_error
from semrepro.workflow.publication import export_files

results = Path(snakemake.log[0]).parents[1]  # the log is <results>/logs/export.log
with exit_on_input_error():
    for note in export_files(results, snakemake.input, snakemake.output):
        print(note)
