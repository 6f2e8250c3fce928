"""Writes this release's fixture: a data folder with a record of every kind, its answers and its archive.

Run `python -m tests.storage.write_release` when a release changes how anything is stored.
The fixtures of earlier releases are never written again.
"""

import json
import shutil
import tarfile
import tempfile
from pathlib import Path

from labelplan import __version__
from tests.support.archives import export
from tests.support.everything import one_of_everything, read, stored_urls
from tests.support.inprocess import running_service

RELEASES = Path(__file__).parent / "releases"


def main():
    with tempfile.TemporaryDirectory() as folder:
        with running_service(Path(folder) / "data") as service, service.client() as api:
            values = one_of_everything(api)
            (Path(folder) / "matter.zip").write_bytes(export(api, values["corpus_id"]))
            answers = {url: read(api, url) for url in stored_urls(api, values)}
            # Reading the texts has added to it.
            answers["/v1/audit"] = read(api, "/v1/audit")
        with service.runtime.engine.begin() as connection:
            connection.exec_driver_sql("DELETE FROM workers")
        # These are large, and can be made again.
        for cache in Path(folder).glob("data/corpora/*/cache*"):
            shutil.rmtree(cache)
        record = {"key": api.key, "values": values, "answers": answers}
        (Path(folder) / "record.json").write_text(json.dumps(record))
        with tarfile.open(RELEASES / f"{__version__}.tar.xz", "x:xz") as archive:
            for name in ("data", "record.json", "matter.zip"):
                archive.add(Path(folder) / name, name)


if __name__ == "__main__":
    main()
