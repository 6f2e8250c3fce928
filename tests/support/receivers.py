"""A platform's endpoint for webhooks, on loopback."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import standardwebhooks


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server
        receiver.requests.append((dict(self.headers), self.rfile.read(int(self.headers["content-length"]))))
        status = receiver.statuses.pop(0) if receiver.statuses else 204
        with suppress(OSError):
            if status == "drip":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                while not receiver.closing.wait(0.05):
                    self.wfile.write(b"z")
                return
            self.send_response(status)
            self.send_header("Location", receiver.location)
            self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    """It answers with each of `statuses` in turn, and then with 204. `drip` is an answer that never ends."""

    def __init__(self, *statuses):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.statuses, self.requests, self.closing = list(statuses), [], Event()
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = self.location = f"http://{self.host}/events"

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def register(self, api, **body):
        made = api.ok("POST", "/v1/webhooks", json={"url": self.url, **body})
        self.id, self.secret, self.path = made["id"], made["secret"], f"/v1/webhooks/{made['id']}"
        return self

    def events(self):
        """Each is verified as a platform would."""
        return [
            standardwebhooks.Webhook(self.secret).verify(body, headers) for headers, body in self.requests
        ]
