"""Our top-level packages, beside an application's own of the same names."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import gamestate

ROOT = Path(gamestate.__file__).parents[1]


@pytest.fixture
def python(tmp_path):
    def run(files, *arguments, path=()):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [*path, ROOT]))}
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, text=True, capture_output=True, input=""
        )

    return run


@pytest.mark.parametrize("theirs", ["migrations/__init__.py", "migrations.py", "migrations/first.py"])
def test_an_applications_migrations_break_nothing_of_ours(python, theirs):
    assert python({theirs: ""}, "-c", "import gamestate.upgrades").returncode == 0
    assert "migrate" in python({}, "-m", "gamestate", "--help").stdout
    assert (
        python({}, "-m", "gamestate", "migrate", ROOT / "examples/legacy-save.json", "-o", "a").returncode
        == 0
    )


def test_a_command_that_is_hidden_for_good_says_so(python, tmp_path):
    assert (
        python({"migrations/__init__.py": ""}, "-m", "gamestate", "--help", path=[tmp_path]).returncode == 0
    )
    result = python({}, "-m", "gamestate", "migrate", "old.json", "--ids", path=[tmp_path])
    assert (
        result.returncode == 1 and "cannot be imported" in result.stderr and "Traceback" not in result.stderr
    )


def test_ours_does_not_hide_an_applications_plain_folder(python):
    assert (
        python({"migrations/first.py": ""}, "-c", "import migrations.dressup, migrations.first").returncode
        == 0
    )


def test_our_packages_can_be_imported_from_a_zip_file(python, tmp_path):
    with zipfile.ZipFile(tmp_path / "ours.zip", "w") as archive:
        for path in (*(ROOT / "gamestate").rglob("*.py"), *(ROOT / "symbols").rglob("*.py")):
            archive.write(path, path.relative_to(ROOT))
    result = python({}, "-c", "import gamestate; print(gamestate.__file__)", path=[tmp_path / "ours.zip"])
    assert "ours.zip" in result.stdout


@pytest.mark.parametrize("theirs", ["symbols.py", "symbols/__init__.py"])
@pytest.mark.parametrize(
    "arguments",
    [
        ("-c", "import gamestate"),
        ("-m", "gamestate", "--help"),
        ("-P", "-m", "gamestate", "play", "--rules", "game.py"),
        ("-P", "-c", "import gamestate, sys; sys.path.append('.'); from symbols import WALL"),
    ],
)
def test_a_clash_of_symbols_names_the_file_to_rename(python, tmp_path, theirs, arguments):
    result = python({theirs: "WALL = '#'", "game.py": "from symbols import WALL"}, *arguments)
    last = result.stderr.splitlines()[-1]
    assert str(tmp_path / theirs.removesuffix("/__init__.py")) in last and last.endswith("rename it")
    assert "-m" not in arguments or result.stderr == last + "\n"
