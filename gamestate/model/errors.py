"""Every error of ours, apart from `SymbolError`."""


class GameStateError(Exception):
    """The base of every error that gamestate raises."""


class Refused(GameStateError):
    """An event was turned down. The message is meant for the player."""


class UnknownAddress(GameStateError, KeyError):
    """Nothing has this address."""

    def __init__(self, message: str, address: str | None = None) -> None:
        super().__init__(message)
        self.address = address

    __str__ = Exception.__str__  # KeyError would put the sentence in quotes


class SettingError(GameStateError, ValueError):
    """A value that could not be saved was written to a setting."""


class ReadOnlyError(SettingError, TypeError):
    """A value that a world or an event holds was changed in place."""


class MessageError(GameStateError, ValueError):
    """An event or a command is of an unknown type, or has a field of the wrong type."""


class UnknownType(MessageError):
    """Data names a class of event or command that is not among those given."""


class WorldError(GameStateError):
    """A write would leave the world unsound, or a read asks for something that the world lacks."""


class PatchError(GameStateError):
    """Changes do not fit the world that they were applied to."""


class RuleError(GameStateError):
    """A rule failed, or gave a command that cannot apply."""

    _rule: str | None = None  # the one that the message names


class LimitError(RuleError):
    """A step went past the limit on commands, or on events within events."""


class BrokenReference(RuleError, SettingError):
    """A step ended with a `Ref` that names nothing, or a record of another kind."""


class SaveError(GameStateError):
    """Data is not a save, is damaged, or cannot be read by this version."""


class UpgradeError(SaveError):
    """A save could not be brought to the game's version."""


class FileError(SaveError, OSError):
    """The system could not read or write a file."""


class MissingFile(FileError, FileNotFoundError):
    """There is no file at that path."""


class StoreError(GameStateError):
    """A store could not do what was asked. Its world still agrees with its log."""


class Conflict(StoreError):
    """Another writer moved first."""


class MissingGame(StoreError):
    """There is no such game, or no such database file."""


def rule_error(rule: str | None, problem: str, kind: type[RuleError] = RuleError) -> RuleError:
    """An error that names its rule, so that the rules which called that one pass it on as it is."""
    error = kind(f"the rule {rule} {problem}")
    error._rule = str(rule)
    return error
