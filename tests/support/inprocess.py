"""The service in threads of the test's own process, over real HTTP. Quick, and failures show in full."""

import secrets
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, Thread

from fastapi import FastAPI

from labelplan.access.keys import create_key, new_secret
from labelplan.core.migrate import migrate
from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.http.prefix import serve_under
from labelplan.jobs.sweeper import sweeping
from labelplan.server.app import create_app
from labelplan.server.serving import HttpServer, listen
from labelplan.tables.jobs import QUEUES
from labelplan_worker.handlers import HANDLERS
from labelplan_worker.polling import poll
from labelplan_worker.runtime.worker import Worker
from tests.support.api import Api

ADMIN_KEY = "the admin key of the tests, and of no one else"


@dataclass
class Service:
    url: str
    runtime: Runtime
    app: FastAPI

    def client(self, tenant=None, role="write"):
        """With a new key; of a new tenant, unless one is named."""
        secret = new_secret()
        with self.runtime.transaction() as db:
            key = create_key(db, tenant or secrets.token_hex(4), "test", secret, role)
        api = Api(self.url, secret)
        api.tenant, api.key_id = key.tenant, key.id
        return api

    def admin(self):
        return Api(self.url, ADMIN_KEY)


@contextmanager
def running_service(data_dir, work=True, **settings):
    """With `work=False` jobs stay queued, for the test to claim. Webhooks stay pending, for it to send."""
    defaults = {"lease_seconds": 120, "webhook_hosts": ["localhost:9000"], "admin_key": ADMIN_KEY}
    runtime = Runtime(Settings(data_dir=data_dir, **(defaults | settings)))
    migrate(runtime.engine)
    app, woken = serve_under(runtime.settings.path_prefix, create_app(runtime)), Event()
    server, worker = HttpServer(app), Worker(runtime, "worker_test", QUEUES, HANDLERS)
    runtime.wake = lambda queue: woken.set()
    with listen("127.0.0.1", 0) as listener, sweeping(runtime):
        threads = [Thread(target=server.run, args=([listener],), daemon=True)]
        if work:
            threads.append(Thread(target=poll, args=(worker, woken), daemon=True))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        for thread in threads:
            thread.start()
        try:
            yield Service(url, runtime, app)
        finally:
            server.handle_exit(0, None)
            worker.stopping.set()
            woken.set()
            for thread in threads:
                thread.join()
    runtime.engine.dispose()
