"""Archives, as a user handles them and as a forger would."""

import hashlib
import io
import json
import zipfile


def export(api, corpus):
    record = api.run(f"/v1/corpora/{corpus}/exports")
    content = api.get(record["archive_url"]).content
    assert (len(content), hashlib.sha256(content).hexdigest()) == (record["size_bytes"], record["sha256"])
    return content


def restore(api, content):
    """The new corpus's ID, and its latest restore."""
    corpus = api.run("/v1/restores", files={"file": ("matter.zip", content)})["id"]
    return corpus, api.ok("GET", f"/v1/corpora/{corpus}/restores")["items"][0]


def unpacked(content):
    """Each member by name: a table as a list of rows, the manifest as a dictionary, a file as bytes."""

    def parse(name, data):
        if name.endswith(".jsonl"):
            return [json.loads(line) for line in data.splitlines()]
        return json.loads(data) if name.endswith(".json") else data

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: parse(name, archive.read(name)) for name in archive.namelist()}


def packed(members, compression=zipfile.ZIP_STORED):
    """With the checksum that the format asks for."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        archive.comment = bytes(64)
        for name, value in members.items():
            rows = value if isinstance(value, list) else [value]
            data = value if isinstance(value, bytes) else "".join(json.dumps(row) + "\n" for row in rows)
            archive.writestr(name, data)
    head = file.getvalue()[:-64]
    return head + hashlib.sha256(head).hexdigest().encode()
