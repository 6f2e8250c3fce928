import json

import pytest

from tests.support.deployments import deployed
from tests.support.documents import documents
from tests.support.receivers import Receiver
from tests.support.servers import eventually


@pytest.mark.parametrize("kind", ["embedded", "scaled"])
def test_an_event_survives_a_service_that_is_killed_while_it_sends(kind, tmp_path):
    with Receiver("drip") as hook, deployed(kind, tmp_path, webhook_hosts=json.dumps([hook.host])) as service:
        hook.register(service.api)
        corpus = service.api.corpus(documents(5))
        eventually(lambda: hook.requests)
        service.server.kill()
        service.server.wait()
        service.start_server()
        eventually(lambda: service.api.ok("GET", f"{hook.path}/deliveries?status=delivered")["items"])
    first, second = hook.events()
    assert first == second
    assert (first["type"], first["data"]["corpus_id"]) == ("job.succeeded", corpus)
    assert hook.secret not in service.log.read_text()
