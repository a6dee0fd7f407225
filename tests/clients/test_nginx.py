"""Debian's nginx, with the configuration and the settings that docs/running.md gives."""

import http.client
import json
import re
import socket
import ssl
import subprocess
import urllib.parse
from pathlib import Path

from world import USER, World

MANUAL = (Path(__file__).parents[2] / "docs" / "running.md").read_text()
PUBLIC = "https://example.org"
PASSWORD = "correct horse battery"


class Nginx(World):
    settings = dict(re.findall(r"^(ROARFEED_\w+)=(.*)$", MANUAL, re.M))

    def setUp(self):
        super().setUp()
        here = self.directory
        certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=example.org"
        files = ["-out", "example.org.crt", "-keyout", "example.org.key"]
        subprocess.run(["openssl", *certificate.split(), *files], cwd=here, check=True, capture_output=True)
        self.tls = ssl.create_default_context(cafile=here / "example.org.crt")
        self.tls.check_hostname = False

        # nginx takes over sockets named in NGINX, so no other process can take the port first.
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        listener.setblocking(False)
        self.port = listener.getsockname()[1]
        server = re.search(r"```nginx\n(.*?)```", MANUAL, re.S)[1]
        server = server.replace("listen 443", f"listen 127.0.0.1:{self.port}")
        server = server.replace("/etc/ssl", str(here)).replace("http://127.0.0.1:8080", self.address)
        kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        scratch = "".join(f"{kind}_temp_path {here};" for kind in kinds)
        (here / "nginx.conf").write_text(
            f"pid {here}/pid; events {{}} http {{ access_log off; {scratch} {server} }}"
        )
        nginx = subprocess.Popen(
            ["/usr/sbin/nginx", "-c", here / "nginx.conf", "-e", here / "error.log", "-g", "daemon off;"],
            env={"NGINX": f"{listener.fileno()};"},
            pass_fds=[listener.fileno()],
        )
        self.enterContext(nginx)
        self.addCleanup(nginx.terminate)

    def send(self, path, body=None, headers={}, source="127.0.0.1"):
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.port, context=self.tls, timeout=60, source_address=(source, 0)
        )
        self.addCleanup(connection.close)
        connection.request("POST" if body else "GET", path, body, {"Host": "example.org", **headers})
        return connection.getresponse()

    def log_in(self, password, source, claim):
        body = json.dumps({"name": USER, "password": password})
        headers = {"Content-Type": "application/json", "X-Forwarded-For": claim}
        return self.send("/news/api/v1/session", body, headers, source)

    def test_the_reader_logs_in_and_hears_events_under_a_sub_path(self):
        self.assertTrue(self.send("/news").headers["Location"].endswith("/news/"))
        script = re.search(r'src="(assets/[^"]+)"', self.send("/news/").read().decode())[1]
        self.assertEqual(self.send(f"/news/{script}").status, 200)

        self.roarfeed("user", "passwd", USER, "--password-stdin", input=PASSWORD)
        guesses = [self.log_in("wrong", "127.0.0.2", f"127.0.1.{n}").status for n in range(11)]
        self.assertEqual(guesses, [401] * 10 + [429])
        cookie = self.log_in(PASSWORD, "127.0.0.3", "127.0.0.2").headers["Set-Cookie"]
        self.assertIn("; Secure", cookie)

        headers = {"Cookie": cookie.split(";")[0], "Accept-Encoding": "gzip, br"}
        events = (line for line in self.send("/news/api/v1/events", headers=headers) if b"event" in line)
        self.assertEqual(next(events), b"event: ready\n")
        self.api("/folders", {"name": "Later"})
        self.assertEqual(next(events), b"event: tree\n")

    def test_apps_and_large_requests_get_through(self):
        app = {"Authorization": f"GoogleLogin auth={self.token}"}
        feeds = json.load(self.send("/news/reader/api/0/subscription/list", headers=app))["subscriptions"]
        icon = feeds[0]["iconUrl"]
        self.assertTrue(icon.startswith(f"{PUBLIC}/news/"), icon)
        self.assertLess(self.send(icon.removeprefix(PUBLIC)).status, 300)

        # nginx decodes the path, and merges its slashes.
        news = next(feed for feed in feeds if feed["title"] == "news")
        for name in [news["id"], news["categories"][0]["id"], f"feed/{news['url']}"]:
            path = f"/news/reader/api/0/stream/contents/{urllib.parse.quote(name, safe='')}"
            self.assertEqual(len(json.load(self.send(path, headers=app))["items"]), 3, name)

        script = {"Authorization": f"Bearer {self.token}"}
        ids = ",".join(["999999"] * 9000)
        self.assertEqual(self.send(f"/news/api/v1/posts/state?ids={ids}", headers=script).status, 200)
        opml = f"<opml><body><outline text='Large'/>{' ' * 3_000_000}</body></opml>"
        self.assertEqual(self.send("/news/api/v1/opml", opml, script).status, 200)
