"""`trickwise play --web` in a process of its own, and a client that keeps every reply."""

import json
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from support.commands import running


class Client:
    def __init__(self, process):
        self.process, self.address = process, process.stdout.readline().strip()
        assert self.address, process.stderr.read()
        self.port, self.heard = urlsplit(self.address).port, []

    def request(self, path, body=None, **headers):
        """The status and the text."""
        headers = {"Content-Type": "application/json"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            self.headers, text = response.headers, response.read().decode()
        self.heard.append(text)
        return response.status, text

    @property
    def state(self):
        return json.loads(self.request("/api/table")[1])

    def order(self, do, status=200, **more):
        order = {"do": do, "version": self.state["version"]} | more
        answered, text = self.request("/api/table", json.dumps(order))
        assert answered == status, text
        return json.loads(text)

    def until_my_turn(self):
        state = self.state
        while state["waiting"]:
            state = self.order("step")
        return state


@contextmanager
def web_table(*options):
    with running("play", "--web", "--no-browser", *options) as process:
        yield Client(process)
