"""SQLAlchemy and SQLModel: a query gives instances of its model."""

from pathlib import Path

from contextshrinker.core import (
    Framework,
)

_STUBS = Path(__file__).with_name("stubs")


class SqlAlchemy(Framework):
    name = "sqlalchemy"
    languages = ("python",)
    stubs = {
        library: _STUBS / f"{library}.pyi.stub"
        for library in ("sqlalchemy", "sqlmodel", "flask_sqlalchemy")
    }
