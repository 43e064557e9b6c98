"""test_releases.py BUILD [UNITTEST OPTION...]: what worked with each release works with this build."""

import html
import json
import re
import signal
import sys
import time
import tomllib
import unittest
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree import ElementTree

from program import LISTS, RELEASES, Program, diagnosis, digests, nodes, read_json, spell


def machine_that_meets(conditions):
    """A range gives its first bound."""
    first = {key: value[0] if isinstance(value, list) else value for key, value in conditions.items()}
    return {key: re.sub(r"^[<>]=\s*([\d.]+).*", r"\1", value) if isinstance(value, str) else value
            for key, value in first.items()}


class ProgramTest(unittest.TestCase):
    build: Path

    def setUp(self):
        self.headway = self.enterContext(Program(self.build))

    def assert_survives(self, stored, found):
        """Every stored value is in its place. More may have been added."""
        now = dict(nodes(found))
        lost = [f"{'/'.join(map(str, path))}: was {value!r:.80}, is {now.get(path, 'missing')!r:.80}"
                for path, value in nodes(stored)
                if path not in now
                or (type(now[path]) is not type(value) if isinstance(value, (dict, list)) else now[path] != value)]
        if lost:
            self.fail(f"{len(lost)} values are lost:\n" + "\n".join(lost[:10]))


class ReleaseTests:
    """Mixed into one test case for each release."""

    release: Path

    def files(self, pattern):
        paths = sorted(self.release.glob(pattern))
        self.assertTrue(paths, f"the release has no {pattern}")
        return paths

    def lines(self, name):
        lines = (self.release / name).read_text(encoding="utf-8").splitlines()
        self.assertTrue(lines, f"{name} is empty")
        return lines

    def assert_still_offered(self, name):
        # A line may grow, as when a flag gains a variable.
        offered = {" ".join(words[:count]) for words in map(str.split, LISTS[name](self.headway, self.release))
                   for count in range(1, len(words) + 1)}
        if gone := [line for line in self.lines(name) if line not in offered]:
            self.fail(f"gone from {name}:\n" + "\n".join(gone))

    def test_files_are_unedited(self):
        self.assertEqual(set(digests(self.release)), set(self.lines("SHA256SUMS")))

    def test_commands_flags_and_variables_remain(self):
        self.assert_still_offered("commands.txt")

    def test_scenarios_remain(self):
        self.assert_still_offered("scenarios.txt")

    def test_injections_remain(self):
        self.assert_still_offered("injections.txt")

    def test_json_keys_remain(self):
        self.assert_still_offered("json-keys.txt")

    def test_results_open_whole(self):
        for run in self.files("platforms/runs/*.json"):
            with self.subTest(run.name):
                self.headway.call("merge", run, "--out", "merged.json")
                self.assert_survives(read_json(run), read_json(self.headway.folder / "merged.json"))

    def test_results_are_compared_and_reported_whole(self):
        for run in self.files("platforms/runs/*.json"):
            with self.subTest(run.name):
                results = read_json(run)["results"]
                self.assertEqual(self.headway.json("compare", run, run)["unchanged"], len(results))
                for report in "report.xml", "report.html":
                    self.headway.call("report", run, "--platforms", self.release / "platforms", "--out", report)
                cases = ElementTree.parse(self.headway.folder / "report.xml").iter("testcase")
                self.assertEqual({case.get("name"): float(case.get("time")) for case in cases},
                                 {result["scenario"]: result["seconds"] for result in results})
                page = html.unescape((self.headway.folder / "report.html").read_text(encoding="utf-8"))
                texts = [result[key] for result in results for key in ("scenario", "description", "where")]
                texts += [tomllib.loads(path.read_text(encoding="utf-8"))["title"]
                          for path in self.files("platforms/*.toml")]
                self.assertEqual([text for text in texts if text not in page], [])

    def test_selfcheck_opens_whole(self):
        stored = self.release / "platforms/selfcheck.json"
        printed = self.headway.json("selfcheck", "--merge", stored, "--out", "check")
        self.assert_survives(read_json(stored), printed)
        self.assert_survives(read_json(stored), read_json(self.headway.folder / "check/selfcheck.json"))

    def test_platform_files_pass_lint_and_are_listed(self):
        platforms = ["--platforms", self.release / "platforms"]
        self.headway.call("lint", *platforms)
        heading = self.headway.call("list", "--recorded", *platforms).stdout.splitlines()[0]
        self.assertCountEqual(heading.split()[1:], [path.stem for path in self.files("platforms/*.toml")])

    def test_platform_entries_open_whole(self):
        hazards = [name for name, kind in map(str.split, self.lines("scenarios.txt")) if kind == "hazard"]
        for path in self.files("platforms/*.toml"):
            text = path.read_text(encoding="utf-8")
            file = tomllib.loads(text)
            starts = [number for number, line in enumerate(text.splitlines(), 1) if line == "[[expect]]"]
            named = [entry["scenario"] for entry in file["expect"]]
            for line, entry in zip(starts, file["expect"], strict=True):
                # An exact name beats a glob, so a glob is asked about a hazard that has no entry of its own.
                covered = [name for name in hazards if fnmatchcase(name, entry["scenario"]) and name not in named]
                with self.subTest(f"{path.name}:{line}"):
                    self.assert_entry_applies(path, line, file["match"], entry, [*covered, entry["scenario"]][0])

    def assert_entry_applies(self, path, line, match, entry, scenario):
        def expected_on(machine):
            return self.headway.json("expect", scenario, "--platforms", path.parent,
                                     "--platform", self.headway.write("other.json", json.dumps(machine)))

        outcome, when = entry["outcome"], entry.get("when", {})
        stored = {key: entry[key] for key in entry.keys() - {"scenario", "when", "outcome"}}
        stored |= {"file": str(path), "line": line}
        machine = machine_that_meets(match | when)
        if entry["evidence"] == "measured":
            machine = read_json(path.parent / entry["source"])["platform"]
            stored["caveat"] = None  # it still binds
        found = expected_on(machine)
        self.assert_survives(stored, found)
        self.assertCountEqual(found["outcomes"], outcome if isinstance(outcome, list) else [outcome])
        for key in when:
            found = expected_on(machine | {key: "unknown"})
            self.assertNotEqual((found["file"], found["line"]), (str(path), line), f"it applies without {key}")

    def test_traces_give_the_same_facts(self):
        stored = map(json.loads, self.lines("diagnoses.jsonl"))
        for trace, then in zip(self.files("traces/*.json"), stored, strict=True):
            with self.subTest(trace.name):
                self.assert_survives(then, diagnosis(self.headway, trace))

    def test_every_key_of_a_trace_is_read(self):
        # No command writes a trace back, and an unknown key is ignored. A key is known if a bad value is refused.
        tried = set()
        for trace in sorted(self.files("traces/*.json"), key=lambda path: path.stat().st_size):
            document = read_json(trace)
            values = {(): document} | dict(nodes(document))
            for path, value in values.items():
                if not path or spell(path) in tried:
                    continue
                tried.add(spell(path))
                values[path[:-1]][path[-1]] = 1 if isinstance(value, (dict, list)) else [[]]
                spoiled = self.headway.write("spoiled.json", json.dumps(document))
                values[path[:-1]][path[-1]] = value
                with self.subTest(spell(path)):
                    self.headway.call("diagnose", "--trace", spoiled, status=(2,))


class Scripts(ProgramTest):
    """What every release has documented, and no list can show."""

    def test_exit_statuses(self):
        fake = self.headway.fake
        self.headway.write("linux.toml", "title = 'Linux'\nmatch.os = 'linux'\n")
        test = ["test", "app.own", *fake, "--timeout", "60", "--platforms", ".", "--"]
        for status, *arguments in [
            (0, "run", *fake, "plain.passes", "--out", "passed"),
            (0, "run", *fake, "hazard.batches"),
            (1, "run", *fake, "hazard.batches", "--strict"),
            (1, "run", *fake, "fails.by_expect", "--out", "failed"),
            (2, "run", *fake, "no.such_scenario"),
            (2, "run", "--no-such-flag"),
            (0, "run", *fake, "plain.*", "--shard", "2/2", "--out", "shard"),
            (1, "merge", "shard/results.json", "--out", "merged.json"),
            (1, "compare", "passed/results.json", "failed/results.json"),
            (2, "compare", "passed/results.json", "absent.json"),
            (0, "report", "failed/results.json", *fake, "--out", "report.md"),
            (0, "record", "passed/results.json", *fake, "--platforms", ".", "--dry-run"),
            (1, "record", "failed/results.json", *fake, "--platforms", ".", "--dry-run"),
            (2, "record", "shard/results.json", *fake, "--platforms", ".", "--dry-run"),
            (2, "lint", *fake, "--platforms", "absent"),
            *((0, "list", "--page", page) for page in ("scenarios", "hazards", "clauses")),
            (1, "exec", "--timeout", "60", "--", "sh", "-c", "exit 5"),
            (5, "diagnose", "--", "sh", "-c", "exit 5"),
            (1, "diagnose", "--timeout", "0.05", "--", "sleep", "60"),
            (0, *test, "true"),
            (1, *test, "false"),
            (77, *test, "sh", "-c", "exit 77"),
            (3, "run", *fake, "fatal.breaks_gpu"),  # last, since the GPU stays lost
        ]:
            with self.subTest(" ".join(map(str, arguments))):
                self.headway.call(*arguments, status=(status,))

    def test_exit_statuses_without_a_gpu(self):
        self.headway.set_gpu("absent")
        for command in "run", "selfcheck":
            self.headway.call(command, *self.headway.fake, status=(77,))
            self.headway.call(command, *self.headway.fake, "--require-gpu", status=(1,))

    def test_exit_status_when_interrupted(self):
        journal = self.headway.write("journal", "")
        with self.headway.start("run", *self.headway.fake, "pause.until_cured") as process:
            while process.poll() is None and "pause.until_cured" not in journal.read_text():
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            process.communicate()
        self.assertEqual(process.returncode, 130)

    def test_variables_take_effect(self):
        self.headway.write("own.toml", "title = 'Own'\nmatch.os = 'linux'\n[[expect]]\n"
                           "scenario = 'hazard.batches'\noutcome = 'batch'\nevidence = 'predicted'\n")
        self.headway.call("run", *self.headway.fake, "hazard.*", HEADWAY_OUT="chosen", HEADWAY_PLATFORMS=".",
                          HEADWAY_STRICT="1", HEADWAY_REQUIRE_GPU="1", HEADWAY_LONG="1", HEADWAY_DISRUPTIVE="1",
                          HEADWAY_SOAK="5m", HEADWAY_SEED="7", HEADWAY_SHARD="1/2")
        self.assert_survives(
            {"options": {"strict": True, "require_gpu": True, "long": True, "disruptive": True, "soak": 300, "seed": 7},
             "shards": {"count": 2, "held": [1]},
             "results": [{"expected": {"file": "own.toml"}}]},
            read_json(self.headway.folder / "chosen/results.json"))


def load_tests(loader, tests, _pattern):
    releases = sorted(folder for folder in RELEASES.iterdir() if folder.is_dir() and folder.name != "__pycache__")
    assert releases, f"{RELEASES} holds no release"
    for release in releases:
        case = type(f"Release_{release.name}", (ReleaseTests, ProgramTest), {"release": release})
        tests.addTests(loader.loadTestsFromTestCase(case))
    return tests


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    ProgramTest.build = Path(sys.argv.pop(1))
    unittest.main()
