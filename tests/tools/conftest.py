import sys

import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder. What is imported from it is forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    for name, module in list(sys.modules.items()):
        spec = vars(module).get("__spec__") if type(module) is type(sys) else None
        if spec and str(tmp_path) in f"{spec.origin}":
            del sys.modules[name]
