"""Settings, as the commands take them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelplan.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from labelplan.core.runtime import Runtime
    from labelplan.core.settings import Settings

DataDir = Annotated[
    Path | None, typer.Option(help="The data folder.", show_default="LABELPLAN_DATA_DIR, or ./labelplan-data")
]


def load_settings(data_dir: Path | None) -> "Settings":
    from pydantic import ValidationError
    from pydantic_settings import SettingsError

    from labelplan.core.settings import Settings

    try:
        return Settings(data_dir=data_dir) if data_dir else Settings()
    except ValidationError as error:
        faults = (f"LABELPLAN_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
        raise InvalidInput("; ".join(faults).replace("Value error, ", "")) from None
    except SettingsError as error:
        raise InvalidInput(f"{error}: it must be JSON.") from None


@contextmanager
def reporting_outages() -> Iterator[None]:
    from sqlalchemy.exc import ArgumentError, OperationalError

    try:
        yield
    except ArgumentError:
        raise InvalidInput(
            "LABELPLAN_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME."
        ) from None
    except OperationalError as error:
        reason = " ".join(str(error.orig).split())
        raise InvalidInput(f"Cannot use the database: {reason}") from None


@contextmanager
def existing_service(data_dir: Path | None, *, may_be_new: bool = False) -> Iterator["Runtime"]:
    """Refuses a folder that no service has used, unless it `may_be_new` and was named."""
    from labelplan.core.db import SQLITE_FILE
    from labelplan.core.migrate import migrate
    from labelplan.core.runtime import Runtime

    settings = load_settings(data_dir)
    named = may_be_new and "data_dir" in settings.model_fields_set
    if not (named or settings.database_url or (settings.data_dir / SQLITE_FILE).exists()):
        raise NotFound(
            f"There is no service's database in {settings.data_dir}. Name its folder with --data-dir, "
            "or set its LABELPLAN_DATABASE_URL."
        )
    with reporting_outages():
        runtime = Runtime(settings)
        migrate(runtime.engine)
        yield runtime
