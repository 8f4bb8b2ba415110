"""Declares the file in which a run keeps its report as data."""

from beeteam.report.model import Report
from beeteam.store import side_files

REPORT = side_files.for_model("report", Report)
