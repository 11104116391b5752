"""`snakemake --logger semrepro`: passes Snakemake's events to the launcher instead of printing them."""

import logging

from snakemake_interface_logger_plugins.base import LogHandlerBase


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = False
    has_filter = True
    has_formatter = True
    needs_rulegraph = False

    def emit(self, record: logging.LogRecord) -> None:
        logging.getLogger("semrepro.events").handle(record)
