"""newsboat, from Debian, in the one mode of 2.21 that takes a server's address."""

import contextlib
import os
import pty
import select
import sqlite3
import subprocess

from world import USER, World


class Newsboat(World):
    def setUp(self):
        super().setUp()
        settings = {
            "urls-source": "feedhq",
            "feedhq-url": self.address,
            "feedhq-login": USER,
            "feedhq-password": self.token,
            # Those would be asked of feedhq.org.
            "feedhq-show-special-feeds": "no",
            "feedhq-min-items": 100,
            "feedhq-flag-star": "s",
        }
        config = "".join(f'{name} "{value}"\n' for name, value in settings.items())
        (self.directory / "config").write_text(config)
        (self.directory / "urls").touch()
        self.command = ["newsboat", "-C", "config", "-u", "urls", "-c", "cache.db"]
        variables = {"PATH": os.environ["PATH"], "HOME": str(self.directory), "TERM": "vt100"}
        self.place = {"cwd": self.directory, "env": variables | {"LANG": "C.UTF-8"}}

    def reload(self):
        """Returns the titles that newsboat holds as unread."""
        subprocess.run([*self.command, "-x", "reload"], check=True, **self.place)
        with contextlib.closing(sqlite3.connect(self.directory / "cache.db")) as cache:
            return {title for (title,) in cache.execute("SELECT title FROM rss_item WHERE unread")}

    @contextlib.contextmanager
    def terminal(self):
        """Gives a function that waits for some text on the screen, then types."""
        screen, tty = pty.openpty()

        def press(keys, after=""):
            shown = b""
            while after.encode() not in shown:
                self.assertTrue(select.select([screen], [], [], 60)[0], f"no {after!r} in {shown}")
                shown += os.read(screen, 4096)
            os.write(screen, keys.encode())

        with subprocess.Popen(self.command, stdin=tty, stdout=tty, stderr=tty, **self.place) as boat:
            try:
                yield press
                press("Q")
                boat.wait(60)
            finally:
                boat.kill()
                os.close(screen)
                os.close(tty)

    def test_newsboat_syncs_both_ways(self):
        self.assertEqual(self.reload(), {"First", "Second", "Third", "Other"})

        self.api("/posts/state", {"ids": [self.post_id("First")], "read": True})
        self.publish("misc", "Other", "Later")
        self.roarfeed("refresh")
        self.assertEqual(self.reload(), {"Second", "Third", "Other", "Later"})

        with self.terminal() as press:
            press("\r", after="news")
            # Stars the newest post, then marks it read.
            press("\x05s\rN", after="Third")
            self.eventually(lambda: self.titles("starred=true&status=read"), {"Third"})
            press("A")
            self.eventually(lambda: self.titles("status=unread"), {"Other", "Later"})
        self.assertEqual(self.reload(), {"Other", "Later"})
