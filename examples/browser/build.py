"""Gathers the page, Pyodide and the wheels in one folder, which then needs no other host."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PYODIDE = "pyodide@314.0.8"
RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip")
MODULES = ("game.py", "scene.py")
MANIFEST = "manifest.json"
_TERMINAL_ONLY = ("rich", "typer")


class BuildError(Exception):
    pass


def build(folder: Path) -> None:
    """Write the page to a folder that is new, empty or an earlier build. Nothing is written if a download fails."""
    is_ours = all((folder / name).exists() for name in (MANIFEST, "pyodide", "wheels"))
    if folder.exists() and any(folder.iterdir()) and not is_ours:
        raise BuildError(f"{folder} holds other files: choose a new or empty folder")
    with TemporaryDirectory() as name:
        page = Path(name, "page")
        shutil.copytree(HERE / "static", page)
        _add_pyodide(page / "pyodide", Path(name))
        _add_wheels(page / "wheels", json.loads((page / "pyodide/pyodide-lock.json").read_bytes())["info"])
        with ZipFile(page / "wheels/page.zip", "w") as archive:
            for module in MODULES:
                archive.write(HERE / module, f"examples/browser/{module}")
        (page / MANIFEST).write_text(json.dumps(_sizes(page)))
        shutil.copytree(page, folder, dirs_exist_ok=True)


def requirements() -> list[str]:
    """The project's dependencies, less those that only its command line imports."""
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    return [each for each in needed if re.split(r"[^\w.-]", each)[0] not in _TERMINAL_ONLY]


def _sizes(page: Path) -> dict[str, int]:
    """The files that the page downloads and checks. The browser itself loads the scripts."""
    files = sorted(file for file in page.glob("*/*") if file.suffix != ".mjs")
    return {file.relative_to(page).as_posix(): file.stat().st_size for file in files}


def _add_pyodide(folder: Path, scratch: Path) -> None:
    if not (npm := shutil.which("npm")):
        raise BuildError("npm is not installed, and Pyodide comes from it")
    _run(npm, "install", "--prefix", scratch, "--no-save", "--ignore-scripts", "--no-audit", PYODIDE)
    folder.mkdir()
    for name in RUNTIME:
        shutil.copy(scratch / "node_modules/pyodide" / name, folder)


def _add_wheels(folder: Path, runtime: dict[str, str]) -> None:
    pip = sys.executable, "-m", "pip"
    _run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    platform = f"pyemscripten_{runtime['abi_version']}_wasm32"
    target = "--only-binary=:all:", "--platform", platform, "--python-version", runtime["python"]
    _run(*pip, "download", "--dest", folder, *target, *requirements())


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise BuildError(f"`{' '.join(map(str, command))}` failed:\n{done.stderr.strip()}")
