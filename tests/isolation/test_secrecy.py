"""What real processes log, put in errors and send out."""

import gzip
import io
import json
import zipfile
from importlib.util import find_spec

import pytest

from tests.support.documents import documents
from tests.support.everything import one_of_everything, read, stored_urls
from tests.support.operations import operations
from tests.support.servers import need


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


def bad_files(text):
    """Each is wrong as a load file, as a coding overlay and as a file of scores."""
    lines = [
        f"id,text\nA,{text}\nA,{text}\n",
        f"id,text\n,{text}\n",
        f"id,text\nA,{text},{text}\n",
        f'id,text\nA,"{text}\n',
        f'id,text\nA,"{text}"{text}"\n',
        f"id,text\nA,{text}\0\n",
        f"id,text\nMAIL0001,{text}\n",
        f"id,Extracted Text,Responsive,score\nMAIL0001,{text},Perhaps,high\n",
        f"id,TEXTPATH\nA,{text}\n",
        # A word or two in the column of codes would be a mistyped code, which is quoted.
        f"id,vector\nA,{text} that stands in the wrong column\n",
        f"A1,{text}\n",
        f"memo,{text}\nletter,another\n",
        f"{text}\n",
        f"þidþ\x14þtextþ\nþAþ\x14þ{text}þ\x14þ{text}þ\n",
        f'{{"id": "A", "text": "{text}\n',
        f'{{"text": "{text}"}}\n',
        f'["{text}"]',
        f'{{"id": "A", "text": "{text}\\ud800"}}\n',
    ]
    return [
        *(line.encode() for line in lines),
        f"\ufeffid,text\nA,{text}".encode() + b"\xff\n",
        gzip.compress(f"id,text\nA,{text}\n".encode())[:-6],
        zipped("a.txt", f"{text}\0"),
        zipped("a.eml", f"Subject: {text}\n\n{text}\0"),
        f"PAR1\x15{text}".encode(),
    ]


def refusals(api, values, text):
    """The errors that requests with `text` in the wrong place get."""
    for operation in operations(api.ok("GET", "/openapi.json")):
        if operation.body is None:
            continue
        request = operation.request(values)
        bodies = [
            text,
            [text],
            request["json"] | {"text": text},
            {name: [[text]] for name in request["json"]},
        ]
        for body in bodies:
            yield operation.name, api.request(**request | {"json": body})
        yield operation.name, api.request(**request | {"json": None, "content": f'{{"text": "{text}'})
        if "multipart/form-data" in operation.spec["requestBody"]["content"]:
            for content in bad_files(text):
                yield (
                    operation.name,
                    api.request(**request | {"json": None, "files": {"file": ("f", content)}}),
                )
    yield "path", api.get(f"/v1/corpora/{text}")
    yield "query", api.get("/v1/jobs", params={"status": text})


@pytest.mark.parametrize("kind", ["embedded", "scaled"])
def test_no_text_enters_a_log_or_an_error_and_nothing_leaves(watched, hub, kind, marked_mail, marker):
    with watched(kind) as deployment:
        api = deployment.api
        values = one_of_everything(api, marked_mail, webhooks=False)
        for url in ["/", "/docs", "/readyz", *stored_urls(api, values)]:
            read(api, url)
        assert marker in api.get(f"/v1/corpora/{values['corpus_id']}/documents?include_text=true").text

        for name, answer in refusals(api, values, f"{marker} memo") if kind == "embedded" else ():
            problem = api.wait(answer.json())["error"] if answer.status_code == 202 else answer.json()
            assert problem and 400 <= problem["status"] < 500, (name, answer.request.read())
            faults = api.get(problem["faults_url"]).text if problem.get("faults_url") else ""
            assert marker not in json.dumps(problem) + faults, (name, problem)

        for told in (api.get("/v1/audit?limit=1000"), api.get("/v1/jobs?limit=1000"), api.get("/metrics")):
            assert marker not in told.raise_for_status().text
        log = deployment.log.read_text()
        assert "job ended" in log and marker not in log.lower()
        ours = {f"127.0.0.1:{server.port}" for server in (deployment.postgres, deployment.redis) if server}
        assert deployment.reached() <= ours and hub.requests == []


def save_tiny_model(folder):
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "price", "valve", "menu"]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder / "parts")
    shape = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    BertModel(BertConfig(vocab_size=len(tokens), **shape)).save_pretrained(folder / "parts")
    model = SentenceTransformer(str(folder / "parts"), local_files_only=True)
    for name in ("one", "two"):
        model.save(str(folder / name), create_model_card=False)


@pytest.fixture
def models(hub):
    need(find_spec("sentence_transformers"), "the neural extra")
    save_tiny_model(hub.models)
    return json.dumps({"minilm": "test/one", "bert": "test/two"})


def test_a_model_is_fetched_only_the_first_time_a_job_names_it(watched, hub, models, marker):
    with watched("embedded", models=models) as deployment:
        api = deployment.api
        corpus = api.corpus([each | {"text": f"{marker} {each['text']}"} for each in documents(20)])
        api.ok("GET", "/v1/methods")

        def select(representation):
            hub.requests.clear()
            return api.run(
                f"/v1/corpora/{corpus}/selections", json={"size": 3, "representation": representation}
            )

        assert hub.requests == []
        first = select("minilm")
        asked = [request.partition("\n")[0] for request in hub.requests]
        assert asked and [line for line in asked if not line.startswith(("GET ", "HEAD "))] == []
        assert [line for line in asked if "/test/one" not in line] == []
        assert marker not in "".join(hub.requests)
        # A worker holds one model, so after another it has to load the first again.
        select("bert")
        assert (select("minilm")["model_revision"], hub.requests) == (first["model_revision"], [])
        assert first["model_revision"] == hub.RequestHandlerClass.COMMIT
        assert deployment.reached() == {f"127.0.0.1:{hub.server_port}"}


def test_offline_no_model_is_asked_for(watched, hub, models):
    with watched("embedded", offline=True, models=models) as deployment:
        path = f"/v1/corpora/{deployment.api.corpus(documents(20))}/selections"
        problem = deployment.api.failed(path, json={"size": 3, "representation": "minilm"})
        assert "test/one could not be loaded" in problem["detail"]
        assert (deployment.reached(), hub.requests) == (set(), [])
