"""Client libraries: two from PyPI, and NewsFlash's two crates."""

import os
import subprocess

import freshrss_api
import google_reader
from world import USER, World

ALL = "user/-/state/com.google/reading-list"
READ = "user/-/state/com.google/read"
STARRED = "user/-/state/com.google/starred"


class Libraries(World):
    def test_google_reader(self):
        client = google_reader.Client(self.address)
        with self.assertRaises(google_reader.AuthenticationError):
            client.login(USER, "wrong")
        auth = client.login(USER, self.token)
        write = (auth, client.get_token(auth))
        self.assertEqual(client.get_user_info(auth).user_name, USER)

        def filing():
            feeds = client.list_subscriptions(auth)
            return {feed.title: [tag.label for tag in feed.categories] for feed in feeds}

        def unread():
            refs = client.get_stream_items_ids(auth, ALL, exclude_target=READ).item_refs
            items = client.get_stream_items_contents(*write, [ref.id for ref in refs]).items
            return {item.title: item for item in items}

        self.assertEqual(filing(), {"news": ["Tech › Rust"], "misc": []})
        first = unread()["First"]
        self.assertEqual(first.summary.content, "<p>All about First.</p>")
        client.edit_tags(*write, [first.id], add_tags=[READ, STARRED, "user/-/label/Later"])
        self.assertEqual(self.titles("starred=true&status=read&label=Later"), {"First"})
        self.assertEqual([tag.type for tag in client.list_tags(auth)], [None, "folder", "tag"])

        added = client.quick_add_subscription(*write, self.publish("new", "Fresh")).stream_id
        client.edit_subscription(*write, added, "edit", add_label_id="user/-/label/A › B", title="New")
        client.rename_tag(*write, "user/-/label/A › B", "C")
        client.mark_all_as_read(*write, "user/-/label/Tech › Rust")
        client.disable_tag(*write, "user/-/label/Tech › Rust")
        client.edit_subscription(*write, f"feed/{self.misc}", "unsubscribe")
        self.assertEqual(filing(), {"news": ["Tech"], "New": ["C"]})
        self.assertEqual(set(unread()), {"Fresh"})

    def test_freshrss_api(self):
        client = freshrss_api.FreshRSSAPI(host=self.address, username=USER, password=self.token)
        self.assertEqual([feed["title"] for feed in client.get_feeds()["feeds"]], ["news", "misc"])
        groups = client.get_groups()["groups"]
        self.assertEqual([group["title"] for group in groups], ["Tech › Rust", "Unfiled"])

        self.api("/posts/state", {"ids": [self.post_id("Other")], "read": True, "starred": True})
        client.set_mark("read", self.post_id("First"))
        client.set_mark("saved", self.post_id("Second"))
        for items, query, expected in [
            (client.get_unreads(), "status=unread", {"Second", "Third"}),
            (client.get_saved(), "starred=true", {"Second", "Other"}),
        ]:
            self.assertEqual({item.title for item in items}, expected)
            self.assertEqual(self.titles(query), expected)

    def test_newsflash_crates(self):
        enclosure = f'<enclosure url="{self.site}/talk.mp3" type="audio/mpeg" length="1234"/>'
        podcast = self.publish("podcast", "Talk", extra=enclosure)
        check = [os.environ["NEWSFLASH_CHECK"], self.address, USER, self.token, podcast]
        subprocess.run(check, check=True)
        self.assertEqual(self.titles("status=unread"), {"Talk"})
        self.assertEqual(self.titles("starred=true"), {"First", "Talk"})
