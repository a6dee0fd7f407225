"""The real binary, a publisher on loopback, and a user with two feeds."""

import base64
import functools
import http.server
import json
import os
import subprocess
import tempfile
import threading
import time
import unittest
import urllib.request
from pathlib import Path

USER = "ann"
GIF = base64.b64decode("R0lGODlhAQABAAAAADs=")
# Every request here is for loopback.
os.environ["no_proxy"] = "127.0.0.1"


class QuietFiles(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send_header(self, name, value):
        # With one-second dates, a feed that has just changed would pass for unchanged.
        if name != "Last-Modified":
            super().send_header(name, value)


class World(unittest.TestCase):
    """`news` is in Tech › Rust with First, Second and Third; `misc` is at the top with Other."""

    settings = {}
    user_flags = []

    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.start_publisher()
        self.start_server()
        self.roarfeed("user", "add", USER, *self.user_flags)
        self.token = self.roarfeed("token", "create", "--user", USER).strip()

        tech = self.api("/folders", {"name": "Tech"})["id"]
        rust = self.api("/folders", {"name": "Rust", "parent_id": tech})["id"]
        news = self.publish("news", "First", "Second", "Third")
        self.news = self.api("/subscriptions", {"url": news, "folder_ids": [rust]})["id"]
        self.misc = self.api("/subscriptions", {"url": self.publish("misc", "Other")})["id"]

    def start_publisher(self):
        (self.directory / "site").mkdir()
        (self.directory / "site" / "favicon.ico").write_bytes(GIF)
        handler = functools.partial(QuietFiles, directory=self.directory / "site")
        publisher = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=publisher.serve_forever, args=[0.02]).start()
        self.addCleanup(publisher.shutdown)
        self.site = f"http://127.0.0.1:{publisher.server_port}"

    def start_server(self):
        self.variables = {
            "ROARFEED_DATABASE": str(self.directory / "roarfeed.db"),
            "ROARFEED_LISTEN": "127.0.0.1:0",
            "ROARFEED_ALLOW_NETWORKS": "127.0.0.0/8",
            **self.settings,
        }
        command = [os.environ["ROARFEED_BINARY"], "serve", "--no-worker"]
        server = subprocess.Popen(
            command, env=self.variables, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.enterContext(server)
        self.addCleanup(server.kill)
        ready = next(line for line in server.stdout if line.startswith("Listening on "))
        self.address = ready.split()[-1].rstrip("/")

    def roarfeed(self, *arguments, input=""):
        command = [os.environ["ROARFEED_BINARY"], *arguments]
        return subprocess.check_output(
            command, env=self.variables, input=input, stderr=subprocess.DEVNULL, text=True
        )

    def publish(self, name, *titles, extra=""):
        """Takes titles oldest first, and XML to add to each item. Returns the feed's address."""
        items = "".join(
            f"<item><guid>{self.site}/{name}/{title}</guid><title>{title}</title>{extra}"
            f"<pubDate>2024-03-01T{hour:02}:00:00Z</pubDate>"
            f"<description>&lt;p&gt;All about {title}.&lt;/p&gt;</description></item>"
            for hour, title in enumerate(titles)
        )
        channel = f"<channel><title>{name}</title><link>{self.site}/</link>{items}</channel>"
        (self.directory / "site" / f"{name}.xml").write_text(f'<rss version="2.0">{channel}</rss>')
        return f"{self.site}/{name}.xml"

    def api(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.address}/api/v1{path}", data, headers)
        with urllib.request.urlopen(request) as reply:
            return json.loads(reply.read() or "null")

    def titles(self, query):
        return {post["title"] for post in self.api(f"/posts?{query}")["posts"]}

    def post_id(self, title):
        return next(post["id"] for post in self.api("/posts")["posts"] if post["title"] == title)

    def eventually(self, get, expected):
        """The limit only keeps a failing test from hanging."""
        deadline = time.monotonic() + 60
        while get() != expected and time.monotonic() < deadline:
            time.sleep(0.05)
        self.assertEqual(get(), expected)
