"""The `migrate` and `export` commands."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import track

from gamestate import GameStateError, save
from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    CommandError,
    ForceOption,
    JsonOption,
    SlotOption,
    Source,
    game_for,
    name_of,
    require_file,
    require_vacant,
    world_for,
)
from gamestate.cli.terminal import say
from gamestate.dressup.layout.insides import Insides, InsidesError
from gamestate.saves.files import read_file, write_atomically
from migrations.dressup.errors import LegacyError
from migrations.dressup.exporter import export_save
from migrations.dressup.importer import Imported, import_save


def migrate(
    old: Annotated[
        Path,
        typer.Argument(help="An old save, or a folder of them. A bad file stops no other."),
    ],
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", help="The new save, or a folder. Default: beside the old."),
    ] = None,
    ids: Annotated[bool, typer.Option("--ids", help="List each old index beside its new id.")] = False,
    insides: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A JSON file of further kinds of inside.")
    ] = None,
    as_json: JsonOption = False,
    force: ForceOption = False,
) -> None:
    """Turn saves of the old dress-up game into gamestate saves, and report what was done."""
    rows = _read_insides(insides) if insides else {}
    if not old.is_dir():
        new = _target(old, _named(output), ".gsave")
        imported = _migrate_file(old, new, rows, force)
        say(
            json.dumps(_data(old, new, imported, ids), indent=2)
            if as_json
            else _text(old, new, imported, ids)
        )
        return
    files = sorted(file for file in old.rglob("*") if file.suffix.lower() == ".json" and not file.is_dir())
    if not files:
        raise CommandError(f"{old} holds no .json file")
    folder, console = _named(output) or old, Console(stderr=True)
    results, texts, errors, written = [], [], [], set()
    for file in track(files, "Migrating", console=console, transient=True, disable=not console.is_terminal):
        new = (folder / file.relative_to(old)).with_suffix(".gsave")
        try:
            imported = _migrate_file(file, new, rows, force and new not in written)
        except GameStateError as error:
            errors.append(str(error))
            results.append({"from": str(file), "error": str(error)})
        else:
            written.add(new)
            results.append(_data(file, new, imported, ids))
            texts.append(_text(file, new, imported, ids))
    summary = f"Migrated {len(written):,} of {len(files):,} saves."
    say(json.dumps(results, indent=2) if as_json else "\n\n".join([*texts, summary]))
    if errors:
        raise CommandError(
            "\n  ".join([f"{len(errors):,} of {len(files):,} saves were not migrated:", *errors])
        )


def export(
    source: Source,
    output: Annotated[
        str | None, typer.Option("--output", "-o", help="The file to write. Default: beside the save.")
    ] = None,
    ids: Annotated[
        bool, typer.Option("--ids/--no-ids", help="Mark each thing with its address, so that it keeps it.")
    ] = True,
    slot: SlotOption = DEFAULT_SLOT,
    force: ForceOption = False,
) -> None:
    """Write a save in the old dress-up game's format, so that a player can go on there."""
    if "://" in source and output is None:
        raise CommandError(f"{name_of(source)} is not in a folder: name the file to write with -o")
    path = Path(name_of(source))
    old = _target(path, _named(output), ".json")
    document = export_save(world_for(source, game_for(None), slot), ids=ids)
    _make_room(path, old, force)
    write_atomically(old, json.dumps(document, indent=2).encode() + b"\n")
    say(f"{name_of(source)} -> {old}")


def _named(output: str | None) -> Path | None:
    if output is None:
        return None
    require_file(output)
    return Path(output)


def _target(source: Path, output: Path | None, suffix: str) -> Path:
    name = source.stem + suffix
    return source.parent / name if output is None else output / name if output.is_dir() else output


def _make_room(source: Path, target: Path, force: bool) -> None:
    try:
        if target.exists() and source.exists() and target.samefile(source):
            raise CommandError(f"{target} is the file being read: choose another with -o")
        require_vacant(str(target), force)
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CommandError(f"cannot write {target}: {error.strerror}") from None


def _read_insides(path: Path) -> Any:
    try:
        rows = json.loads(read_file(path))
        if not isinstance(rows, dict):
            raise InsidesError("it should be a JSON object, with a row for each kind")
        Insides(rows)
    except (ValueError, RecursionError) as error:
        raise CommandError(f"{path} is no table of insides: {error}") from None
    return rows


def _migrate_file(old: Path, new: Path, insides: Any, force: bool) -> Imported:
    try:
        imported = import_save(old, insides=insides)
    except LegacyError as error:
        raise LegacyError(f"{old}: {error}") from None
    _make_room(old, new, force)
    save(imported.world, new)
    return imported


def _data(old: Path, new: Path, imported: Imported, ids: bool) -> dict[str, Any]:
    listed = [{"place": at, "index": i, "ids": list(map(str, new))} for (at, i), new in imported.ids.items()]
    return {"from": str(old), "to": str(new), **imported.report.to_data()} | ({"ids": listed} if ids else {})


def _text(old: Path, new: Path, imported: Imported, ids: bool) -> str:
    listed = [f"{place}[{index}]  {id}" for (place, index), minted in imported.ids.items() for id in minted]
    return "\n".join([f"{old} -> {new}", str(imported.report), *(listed if ids else ())])
