"""Saves of the old Messed Up Dress Up, in and back out with nothing lost.

>>> old = {"cols": 1, "rows": 1, "start": "0,0", "cells": {"0,0": {"kind": "beach", "things": [{"kind": "shell"}]}}}
>>> imported = import_save(old)
>>> imported.ids
{('0,0', 0): [Symbol('world(start)(square(A1))(shell(1))')]}
>>> export_save(imported.world, ids=False) == old
True
"""

from migrations.dressup.errors import ExportError, LegacyError
from migrations.dressup.exporter import export_save
from migrations.dressup.importer import Imported, import_save
from migrations.dressup.report import Note, Report

__all__ = ["ExportError", "Imported", "LegacyError", "Note", "Report", "export_save", "import_save"]
