"""A private service for the length of a `with` block. Its data goes with it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from pydantic import SecretStr

from labelplan.client import OnProgress
from labelplan.review_client import ReviewClient


@contextmanager
def embedded_client(on_progress: OnProgress | None = None) -> Iterator[ReviewClient]:
    # Imported here, so that importing the clients never loads the service.
    from labelplan.access.keys import new_secret
    from labelplan.core.settings import Settings
    from labelplan.server.serving import assembled

    key = new_secret()
    with tempfile.TemporaryDirectory(prefix="labelplan-") as folder:
        settings = Settings(
            data_dir=Path(folder),
            database_url=None,
            broker_url=None,
            api_key=SecretStr(key),
            log_level="error",
            short_worker=False,
        )
        with assembled(settings, "127.0.0.1", 0) as service:
            serving = Thread(target=service.run, daemon=True)
            serving.start()
            try:
                with ReviewClient(service.url, key, on_progress=on_progress) as client:
                    yield client
            finally:
                service.server.handle_exit(0, None)
                serving.join()
