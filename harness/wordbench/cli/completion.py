"""Names for the shell to complete."""

from collections.abc import Callable


def names_of(*roles: str) -> Callable[[str], list[str]]:
    """With no match, the shell falls back on the names of files."""

    def complete(incomplete: str) -> list[str]:
        from wordbench.engine.registry import Registry

        entries = Registry().entries
        names = (name for role in roles or entries for name in entries[role])
        return [name for name in dict.fromkeys(names) if name.startswith(incomplete)]

    return complete
