"""The schema is the files in store/schema, applied in name order. A released file never changes."""

from importlib.resources import files

from sqlite_utils import Database, Migrations


def load() -> Migrations:
    migrations = Migrations("secondsource")
    for script in sorted((files("store") / "schema").iterdir(), key=lambda entry: entry.name):
        if script.name.endswith(".sql"):

            def apply(db: Database, sql: str = script.read_text("utf-8")) -> None:
                db.executescript(sql)

            migrations(name=script.name.removesuffix(".sql"))(apply)
    return migrations


def unknown(migrations: Migrations, db: Database) -> list[str]:
    """Migrations in the store that this release does not have."""
    known = {script.name.removesuffix(".sql") for script in (files("store") / "schema").iterdir()}
    return [applied.name for applied in migrations.applied(db) if applied.name not in known]
