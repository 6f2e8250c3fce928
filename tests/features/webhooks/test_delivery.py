import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from unittest.mock import patch

import pytest
from pydantic import ValidationError
from sqlalchemy import select, update

from labelplan.core.settings import Settings
from labelplan.errors import InvalidInput
from labelplan.features.webhooks import posting, sender, service
from labelplan.features.webhooks.hosts import listed_url
from labelplan.tables.base import now
from labelplan.tables.webhooks import Delivery
from tests.support.jobs import queue_job
from tests.support.servers import eventually


def end_jobs(idle, count=1):
    for _ in range(count):
        idle.api.ok("POST", f"/v1/jobs/{queue_job(idle, idle.api, idle.corpus)}/cancel")


def deliveries(idle, hook, **params):
    return idle.api.ok("GET", f"{hook.path}/deliveries", params=params)["items"]


def make_due(idle):
    with idle.runtime.transaction() as db:
        db.execute(update(Delivery).where(Delivery.due_at.is_not(None)).values(due_at=0))


def test_failures_back_off_then_end_and_can_be_sent_again(idle, new_receiver, sent):
    tries = len(sender.RETRY_SECONDS) + 1
    hook = new_receiver(*[500] * tries).register(idle.api)
    end_jobs(idle)
    for wait in sender.RETRY_SECONDS:
        began = time.time()
        assert sender.send_next(idle.runtime, hook.id)
        (delivery,) = deliveries(idle, hook, status="pending")
        due = datetime.fromisoformat(delivery["next_attempt_at"]).timestamp()
        assert began + 0.89 * wait <= due <= time.time() + 1.11 * wait
        make_due(idle)
    sent(hook)
    (failed,) = deliveries(idle, hook, status="failed")
    assert (failed["attempts"], failed["last_status"], failed["next_attempt_at"]) == (tries, 500, None)

    assert idle.api.ok("POST", f"{hook.path}/deliveries/{failed['id']}/resend")["status"] == "pending"
    assert len(sent(hook)) == 1
    (delivered,) = deliveries(idle, hook, status="delivered")
    assert (delivered["last_error"], delivered["payload"]) == (None, hook.events()[-1])
    assert {headers["webhook-id"] for headers, _ in hook.requests} == {failed["id"]}


def test_an_attempt_whose_process_dies_is_made_again(idle, hook, sent):
    end_jobs(idle)
    with patch.object(posting, "post", side_effect=SystemExit), pytest.raises(SystemExit):
        sent(hook)
    assert sent(hook) == []
    make_due(idle)
    assert len(sent(hook)) == 1


def test_senders_that_race_send_each_event_once(idle, hook):
    end_jobs(idle, 12)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: list(iter(lambda: sender.send_next(idle.runtime, hook.id), False)), range(4)))
    assert len({each["data"]["id"] for each in hook.events()}) == len(hook.requests) == 12


def test_a_receiver_that_hangs_delays_no_other(idle, new_receiver, monkeypatch):
    monkeypatch.setattr(posting, "TIMEOUT_SECONDS", 600)
    hung, healthy = new_receiver(*["drip"] * 6).register(idle.api), new_receiver().register(idle.api)
    with sender.sending(idle.runtime):
        end_jobs(idle, 6)
        eventually(lambda: len(hung.requests) == 4)
        end_jobs(idle)
        eventually(lambda: len(deliveries(idle, healthy, status="delivered")) == 7)
        assert len(hung.requests) == 4


def test_an_answer_that_never_ends_is_cut_off(idle, new_receiver, monkeypatch):
    monkeypatch.setattr(posting, "TIMEOUT_SECONDS", 0.5)
    hook = new_receiver("drip").register(idle.api)
    end_jobs(idle)
    sender.send_next(idle.runtime, hook.id)
    assert "no answer within" in deliveries(idle, hook)[0]["last_error"]


def test_no_redirect_or_proxy_is_followed(idle, new_receiver, monkeypatch):
    hook, elsewhere = new_receiver(307).register(idle.api), new_receiver()
    hook.location = elsewhere.url
    monkeypatch.setenv("http_proxy", f"http://{elsewhere.host}")
    monkeypatch.setenv("no_proxy", "")
    end_jobs(idle)
    sender.send_next(idle.runtime, hook.id)
    (delivery,) = deliveries(idle, hook)
    assert (delivery["status"], delivery["last_status"], elsewhere.requests) == ("pending", 307, [])


def test_a_host_that_is_not_listed_or_no_longer_gets_nothing(idle, hook, new_receiver):
    unlisted = new_receiver(listed=False)
    assert "LABELPLAN_WEBHOOK_HOSTS" in idle.api.refused("POST", "/v1/webhooks", json={"url": unlisted.url})
    idle.runtime.settings.webhook_hosts.clear()
    end_jobs(idle)
    sender.send_next(idle.runtime, hook.id)
    assert "nothing was sent" in deliveries(idle, hook)[0]["last_error"]
    assert hook.requests == unlisted.requests == []


def test_a_deleted_webhook_gets_nothing_and_old_deliveries_go(idle, hook, new_receiver, sent, monkeypatch):
    deleted = new_receiver().register(idle.api)
    assert "secret" not in idle.api.get("/v1/webhooks").text + idle.api.get(hook.path).text
    monkeypatch.setattr(service, "MAX_WEBHOOKS", 2)
    assert "Delete one" in idle.api.refused("POST", "/v1/webhooks", 409, json={"url": hook.url})
    end_jobs(idle)
    idle.api.ok("DELETE", deleted.path)
    assert (sent(deleted), len(sent(hook))) == ([], 1)
    end_jobs(idle)
    with idle.runtime.transaction() as db:
        db.execute(update(Delivery).values(created_at=now() - sender.KEPT_FOR))
    sender.forget_old(idle.runtime)
    with idle.runtime.session() as db:
        assert db.execute(select(Delivery.webhook_id, Delivery.status)).all() == [(hook.id, "pending")]


HOSTS = Settings(webhook_hosts=["Hooks.Example", "one.example:443", "[::1]"]).webhook_hosts


@pytest.mark.parametrize("url", ["http://HOOKS.example:81/a?b", "https://one.example", "http://[::1]:81/"])
def test_a_listed_host_is_known_in_any_spelling(url):
    assert listed_url(url, HOSTS).scheme.startswith("http")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "hooks.example",
        "ftp://hooks.example",
        "http://one.example",
        "https://one.example:444",
        "https://a.hooks.example",
        "https://hooks.example.other.example",
        "https://hooks.example@other.example",
        "https://user:word@hooks.example",
        "https://other.example#@hooks.example",
        "https://hooks.example:99999",
        "https://hooks.example\n.other.example",
    ],
)
def test_any_other_url_is_refused(url):
    with pytest.raises(InvalidInput, match=r"^url: "):
        listed_url(url, HOSTS)


def test_the_list_is_empty_by_default_and_takes_only_hosts():
    assert Settings().webhook_hosts == []
    for entry in ("https://hooks.example", "*.example", ""):
        with pytest.raises(ValidationError, match="HOST:PORT"):
            Settings(webhook_hosts=[entry])
