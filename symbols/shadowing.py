"""Finds an application's own `symbols` module, which this package hides once it is imported."""

from collections.abc import Iterable
from pathlib import Path


def hidden_module(folders: Iterable[str | Path]) -> str | None:
    """A sentence that names the file to rename, if one of these folders has such a module."""
    for folder in folders:
        file, package = Path(folder, "symbols.py").absolute(), Path(folder, "symbols").absolute()
        is_package = any(package.glob("*.py")) and not (package / "syntax.py").exists()
        if file.is_file() or is_package:
            return f"{file if file.is_file() else package} is hidden by gamestate's package `symbols`, so rename it"
    return None
