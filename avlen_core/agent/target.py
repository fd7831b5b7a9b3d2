"""What a search is for, in the terms that its senses know."""

from typing import NamedTuple


class Target(NamedTuple):
    """With no field set, it is whatever sounds."""

    category: str | None = None
    """One of CATEGORIES. `unknown` is a source at any object, or at none."""
    sound: str | None = None
    """One that the hearing names itself, such as `smoke_alarm` or a taught one."""
    thing: str | None = None
    """Any name for the sight to look for, such as `red armchair`."""
