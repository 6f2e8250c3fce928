"""Celery's part: a message that tells a worker on some queue to look at the job table."""

import logging
from queue import SimpleQueue
from threading import Thread

from celery import Celery
from kombu.exceptions import OperationalError

log = logging.getLogger(__name__)
WAKE_TASK = "labelplan.wake"
_MAX_UNREAD = 64


def short_queue(queue: str) -> str:
    """Workers for short jobs listen apart, so that they take no other worker's message."""
    return f"{queue}-short"


def celery_app(broker_url: str) -> Celery:
    if broker_url.lower().startswith("rediss://"):
        # Celery's default is to verify nothing. The URL's own options come later, and so prevail.
        address, _, options = broker_url.partition("?")
        broker_url = f"{address}?ssl_cert_reqs=required&ssl_check_hostname=true&{options}"
    app = Celery("labelplan", set_as_current=False)
    app.conf.update(
        # Unlike `broker_url`, these do not yield to another program's CELERY_BROKER_URL.
        broker_read_url=broker_url,
        broker_write_url=broker_url,
        # Leases recover a lost job. A late ack would redeliver any job longer than the visibility timeout.
        task_acks_late=False,
        task_ignore_result=True,
        task_publish_retry=False,
        # An ack that fails while Redis is down keeps its place for good, so with a limit the worker would
        # stop listening. A solo worker reads no message during a job, and so hoards none.
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 2},
    )
    return app


def is_reachable(broker_url: str) -> bool:
    try:
        with celery_app(broker_url).connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError:
        return False
    return True


class Publisher:
    """Sends from a thread of its own, so that a broker that is down delays no request."""

    def __init__(self, broker_url: str) -> None:
        self._app = celery_app(broker_url)
        self._outbox: SimpleQueue[str] = SimpleQueue()
        Thread(target=self._send_all, daemon=True).start()

    def wake(self, queue: str) -> None:
        self._outbox.put(short_queue(queue))
        self._outbox.put(queue)

    def _send_all(self) -> None:
        while True:
            queue = self._outbox.get()
            try:
                with self._app.connection_for_write() as connection:
                    connection.ensure_connection(max_retries=0)
                    # While workers are busy or away, the sweeper's reminders would pile up.
                    if connection.default_channel.queue_declare(queue).message_count < _MAX_UNREAD:
                        self._app.send_task(WAKE_TASK, queue=queue, connection=connection)
            except Exception:
                log.warning("could not reach the broker; queued jobs are announced again", exc_info=True)
                while not self._outbox.empty():
                    self._outbox.get()
