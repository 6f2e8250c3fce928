import json
from contextlib import ExitStack

import pytest

from labelplan.features.webhooks import sender
from tests.support.receivers import Receiver


@pytest.fixture
def new_receiver(idle):
    """Starts one on loopback, and lists it unless told not to."""
    with ExitStack() as stack:

        def start(*statuses, listed=True):
            receiver = stack.enter_context(Receiver(*statuses))
            if listed:
                idle.runtime.settings.webhook_hosts.append(receiver.host)
            return receiver

        yield start


@pytest.fixture
def hook(idle, new_receiver):
    return new_receiver().register(idle.api)


@pytest.fixture
def sent(idle):
    """Sends all that is due to a receiver, and returns the type and ID of each event."""

    def send(receiver):
        before = len(receiver.requests)
        while sender.send_next(idle.runtime, receiver.id):
            pass
        bodies = [json.loads(body) for _, body in receiver.requests[before:]]
        return [(each["type"], each["data"]["id"]) for each in bodies]

    return send
