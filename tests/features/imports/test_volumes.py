import random

import numpy as np

from labelplan.features.corpora.snapshot import open_snapshot
from tests.support.documents import documents


def snapshot(service, corpus, version):
    with service.runtime.session() as db:
        return open_snapshot(db, service.runtime.blobs, corpus, version)


def contents(snapshot):
    names = ["id", "text", "field:a", "field:b", "vector"]
    return [row for table in snapshot.scan(names) for row in table.to_pylist()]


def test_every_version_reads_as_it_did_through_updates_compaction_and_removals(service, api):
    chance, corpus = random.Random(3), api.corpus()
    now, history, added_in = {}, [[]], {}
    for number in range(24):
        name = chance.choice(["text", "a", "b", "vector"])
        value = [number, 0.5] if name == "vector" else f"value {number}"
        column = name if name in ("text", "vector") else f"field:{name}"
        if number % 7 == 6:
            gone = chance.choice(list(now))
            api.run(f"/v1/corpora/{corpus}/removals", json={"population": {"ids": [gone]}})
            del now[gone]
            blank = {"id": gone, "text": "", "field:a": None, "field:b": None, "vector": None}
            history = [[blank if row["id"] == gone else row for row in rows] for rows in history]
        elif number % 3 == 2:
            changed = chance.choice(list(now))
            api.add(corpus, [{"id": changed, name: value}], update=True)
            now[changed] = now.pop(changed) | {column: value}
        else:
            api.add(corpus, [{"id": f"D{number}", "text": "some", name: value}])
            empty = {"id": f"D{number}", "text": "some", "field:a": None, "field:b": None, "vector": None}
            now[f"D{number}"], added_in[f"D{number}"] = empty | {column: value}, number + 1
        history.append(list(now.values()))

    assert [contents(snapshot(service, corpus, version)) for version in range(25)] == history
    last = snapshot(service, corpus, 24)
    assert last.first_versions().tolist() == [added_in[each] for each in now]
    stored = list(service.runtime.blobs.folder(corpus).rglob("*.parquet"))
    assert len(last.parts) == 21 and len(last.files) <= 4 and len(stored) <= 8


def test_a_reader_follows_rows_that_are_moved_under_it(sqlite_service, sqlite_api):
    mail = documents(12)
    corpus = sqlite_api.corpus(mail[:2])
    sqlite_api.add(corpus, mail[2:4])
    reader = snapshot(sqlite_service, corpus, 2)
    batches, paths = reader.text_batches(), [file.path for file in reader.files]
    texts = next(batches)
    for start in range(4, 12, 2):
        sqlite_api.add(corpus, mail[start : start + 2])
    assert not any((sqlite_service.runtime.blobs.folder(corpus) / path).exists() for path in paths)
    assert texts + next(batches) == reader.texts(np.arange(4)) == [each["text"] for each in mail[:4]]
