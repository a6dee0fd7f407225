"""What packaging/build writes, unpacked and run away from the checkout. Nothing is installed."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path


class Packages(unittest.TestCase):
    def test_both_hold_a_working_program_with_its_manual(self):
        here = Path(self.enterContext(tempfile.TemporaryDirectory()))

        def run(*command, env=None):
            return subprocess.check_output(command, cwd=here, env=env, stdin=subprocess.DEVNULL, text=True)

        build = Path(__file__).parents[2] / "packaging" / "build"
        tarball, deb = run(build, env={**os.environ, "DIST": "dist"}).split()
        run("tar", "-xf", tarball, "--one-top-level=local", "--strip-components=1")
        run("dpkg-deb", "--extract", deb, "deb")
        self.assertIn("libc6", run("dpkg-deb", "--field", deb, "Depends"))
        self.assertTrue((here / "deb/lib/systemd/system/roarfeed.service").is_file())

        for prefix in [here / "local", here / "deb/usr"]:
            home = {"HOME": str(prefix)}
            run(prefix / "bin/roarfeed", "user", "add", "ann", env=home)
            self.assertIn("ann", run(prefix / "bin/roarfeed", "user", "list", env=home))
            self.assertIn("ROARFEED_LISTEN", run("zcat", prefix / "share/man/man1/roarfeed.1.gz"))
            completions = prefix / "share/bash-completion/completions/roarfeed"
            complete = "COMP_WORDS=(roarfeed tok) COMP_CWORD=1; _roarfeed roarfeed tok; echo $COMPREPLY"
            self.assertEqual(run("bash", "-c", f". {completions}; {complete}"), "token\n")
