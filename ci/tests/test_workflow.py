"""Plays the names of artifacts through two calls of qualify.yml with the same inputs."""

import re
from fnmatch import fnmatchcase

from fixture import ROOT, ScratchTest

WORKFLOW = (ROOT / ".github/workflows/qualify.yml").read_text()


class ArtifactsTest(ScratchTest):
    def call(self):
        """Returns the names that one call uploads, and the pattern that it downloads."""
        values = {"strategy.job-index": "0"}
        for command in re.findall(r"run: (.*GITHUB_OUTPUT.*)", WORKFLOW):
            output = self.write("output", "")
            self.succeed("env", f"GITHUB_OUTPUT={output}", "bash", "-ec", command)
            key, value = output.read_text().strip().split("=")
            values[f"needs.identify.outputs.{key}"] = value
        text = re.sub(r"\$\{\{ (\S+) \}\}", lambda use: values.get(use[1], use[0]), WORKFLOW)
        return re.findall(r"with:\n +name: (.*)", text), re.search(r"pattern: (.*)", text)[1]

    def test_each_call_downloads_only_its_own_results(self):
        (ours, pattern), (theirs, _) = self.call(), self.call()
        self.assertEqual(len([name for name in ours if fnmatchcase(name, pattern)]), 1)
        self.assertEqual([name for name in theirs if fnmatchcase(name, pattern)], [])

    def test_each_call_keeps_its_own_matrix(self):
        (ours, _), (theirs, _) = self.call(), self.call()
        self.assertEqual(len([name for name in set(ours) - set(theirs) if "matrix" in name]), 1)

    def test_callers_still_find_the_plain_names(self):
        self.assertEqual([name for name in self.call()[0] if name == "matrix" or name.startswith("results-")],
                         ["results-0", "matrix"])
