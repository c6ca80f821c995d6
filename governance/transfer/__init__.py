"""Import and export, with one small reader per format."""

from governance.transfer.exporter import MEDIA_TYPE, export
from governance.transfer.importer import import_file
from governance.transfer.report import Group, Report, RowResult, Sample

__all__ = ["MEDIA_TYPE", "Group", "Report", "RowResult", "Sample", "export", "import_file"]
