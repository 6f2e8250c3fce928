import io
import zipfile


def test_first_rows_have_their_text_files_read_and_leave_nothing_behind(sqlite_api, sqlite_service):
    memo = "An unrepeatable memo."
    texts = io.BytesIO()
    with zipfile.ZipFile(texts, "w") as archive:
        for number in range(7):
            archive.writestr(f"TEXT/A{number}.txt", memo + "x" * 1000)
    rows = "".join(f"A{number},TEXT\\A{number}.txt\n" for number in range(7))
    files = {"file": ("a.csv", f"ID,TEXTPATH\n{rows}"), "texts": ("texts.zip", texts.getvalue())}
    path = f"/console/corpora/{sqlite_api.corpus()}/first-rows"

    items = sqlite_api.ok("PUT", path, files=files, headers={"Idempotency-Key": "once"})["items"]
    assert [(each["id"], each["text"]) for each in items] == [
        (f"A{n}", memo.ljust(400, "x")) for n in range(5)
    ]
    stored = (each for each in sqlite_service.runtime.settings.data_dir.rglob("*") if each.is_file())
    assert not [each for each in stored if memo.encode() in each.read_bytes()]
    with sqlite_service.client() as stranger:
        stranger.refused("PUT", path, 404, files=files)
