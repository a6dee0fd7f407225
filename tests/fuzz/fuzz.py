"""Gives schemathesis an admin with feeds, a label, a search and a group, so that small ids exist."""

import os
import subprocess
import sys
import unittest

from world import World

# Each can lock the run out, so each has a run and an admin of its own.
RISKY = ["DELETE /users/{id}", "PATCH /users/{id}", "DELETE /tokens/{id}"]
ENDLESS = "GET /events"


class Fuzz(World):
    user_flags = ["--admin"]

    def test_no_request_gets_a_5xx(self):
        self.api("/posts/state", {"ids": [self.post_id("First")], "starred": True, "add_labels": ["Later"]})
        self.api("/searches", {"name": "Firsts", "q": "first"})
        folder = self.api("/folders")["folders"][0]["id"]
        self.api("/groups", {"name": "Club", "folder_id": folder, "visibility": "listed"})
        self.schemathesis(*(f"--exclude-name={name}" for name in [*RISKY, ENDLESS]), *sys.argv[1:])
        self.assertTrue(self.api("/session")["admin"])
        for number, name in enumerate(RISKY):
            self.roarfeed("user", "add", f"admin{number}", "--admin")
            self.token = self.roarfeed("token", "create", "--user", f"admin{number}").strip()
            self.schemathesis(f"--include-name={name}", "--phases=coverage,fuzzing")

    def schemathesis(self, *arguments):
        command = [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{self.address}/api/v1/openapi.json"),
            *("--header", f"Authorization: Bearer {self.token}"),
            *("--checks=not_a_server_error", "--suppress-health-check=all", "--warnings=off"),
            *arguments,
        ]
        variables = {**os.environ, "SCHEMATHESIS_HOOKS": "hooks", "FEED": f"{self.site}/news.xml"}
        subprocess.run(command, cwd=self.directory, env=variables, check=True)


unittest.main(argv=sys.argv[:1])
