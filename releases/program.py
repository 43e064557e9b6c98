"""Drives a build's `headway` from outside, and lists the names that it offers."""

import hashlib
import json
import os
import re
import subprocess
import tempfile
import uuid
from pathlib import Path

RELEASES = Path(__file__).resolve().parent

# The keys of these objects are data, such as the names of scenarios.
MAPS = {"counts", "environment", "guarantees", "measures", "seen", "shows"}
# These may be reworded.
PROSE = {"advice", "cause", "evidence", "notes", "setting", "summary"}
# A saved frame has these only where addr2line and debugging information are at hand.
SYMBOLS = re.compile(r"stacks\[\]\[\]\.(file|function|line)\b")

FAKE_PLATFORM = {"os": "linux", "display": "headless", "gpu": "Fake", "driver": "580.1",
                 "environment": {"CUDA_MODULE_LOADING": "EAGER"}}
FAKE_INJECTIONS = [
    {"name": "unchanged", "kind": "legal", "scenarios": ["early.passes", "plain.passes"]},
    {"name": "lies", "kind": "defect", "clauses": ["FAKE-1"], "scenarios": ["early.passes"]},
]


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


class Program:
    """Works in a scratch folder, which also holds the fake suite's machine."""

    def __init__(self, build):
        self.build = build.resolve()
        self.path = self.build / "bin/headway"
        self.fake = ["--suite", self.build / "tests/fake-suite.json"]
        self.gpu_id = f"fake-{uuid.uuid4().hex}"

    def __enter__(self):
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.variables = {name: value for name, value in os.environ.items()
                          if not name.startswith(("HEADWAY_", "CUDA_", "CTEST_"))}
        self.variables |= {"CUDA_VISIBLE_DEVICES": "", "FAKE_MACHINE": self.folder, "TMPDIR": self.folder,
                           "HEADWAY_KERNEL_LOG": self.write("kernel.log", "")}
        self.write("injections.json", json.dumps(FAKE_INJECTIONS))
        self.write("lies.early.passes", "wrong")
        self.set_gpu("ready")
        return self

    def __exit__(self, *_):
        Path(f"/tmp/headway-gpu-{self.gpu_id}.lock").unlink(missing_ok=True)
        self.scratch.cleanup()

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def set_gpu(self, state, **facts):
        self.write("ailment", "")
        self.write("machine.json", json.dumps(
            {"platform": FAKE_PLATFORM | facts, "state": state, "problem": "", "gpu_id": self.gpu_id}))

    def start(self, *arguments, **variables):
        return subprocess.Popen([self.path, *arguments], cwd=self.folder, env=self.variables | variables,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                encoding="utf-8")

    def call(self, *arguments, status=(0,), **variables):
        with self.start(*arguments, **variables) as process:
            try:
                out, errors = process.communicate(timeout=60)
            finally:
                process.kill()
        if process.returncode not in status:
            raise AssertionError(f"headway {' '.join(map(str, arguments))}: exit status {process.returncode}, "
                                 f"not {status}\n{out[-2000:]}{errors}")
        return subprocess.CompletedProcess(arguments, process.returncode, out, errors)

    def json(self, command, *arguments, **options):
        return json.loads(self.call(command, "--json", *arguments, **options).stdout)

    def run_fake(self, out, *arguments, **options):
        self.call("run", *self.fake, "--out", out, *arguments, **options)
        return self.folder / out / "results.json"


def nodes(value, path=()):
    """Each value within a document, with the keys and indexes that lead to it."""
    if isinstance(value, (dict, list)):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, step), child
            yield from nodes(child, (*path, step))


def spell(path):
    """`results[].measures.*.unit`"""
    return "".join("[]" if isinstance(step, int) else ".*" if parent in MAPS else f".{step}"
                   for parent, step in zip((None, *path), path)).removeprefix(".")


def commands(headway, _release):
    """`run --out=VALUE HEADWAY_OUT`"""
    options, names = re.split("(?i)subcommands:", headway.call("--help").stdout)
    yield from re.findall(r"--[a-z-]+", options)
    for command in re.findall(r"^  ([a-z][a-z-]*) ", names, re.M):
        for option in re.split(r"\n(?= {2,10}-)", headway.call(command, "--help").stdout)[1:]:
            flag, value = re.search(r"(--[a-z-]+)( [A-Z]+\b)?", option).groups()
            yield " ".join([command, flag + ("=VALUE" if value else ""), *re.findall(r"Env:(\w+)", option)])


def scenarios(headway, _release):
    return (f"{scenario['name']} {scenario['kind']}" for scenario in headway.json("list"))


def injections(headway, _release):
    return (f"{injection['name']} {injection['kind']}" for injection in headway.json("selfcheck", "--list"))


def documents(headway, release):
    """Samples of all the JSON that Headway prints or writes, chosen to fill its lists and optional parts."""
    platforms = release / "platforms"
    runs = sorted(platforms.glob("runs/*.json"))
    yield "platform", headway.json("platform", *headway.fake)
    yield "list", headway.json("list")
    yield "list--coverage", headway.json("list", "--coverage", status=(0, 1))
    for scenario in "handshake.cold_setter", "event.wait_holds_later_work":
        yield "expect", headway.json("expect", scenario, "--platform", runs[0], "--platforms", platforms)
    yield "exec", headway.json("exec", "--timeout", "60", "--", headway.path, "--version")

    yield "selfcheck--list", headway.json("selfcheck", "--list")
    yield "selfcheck", headway.json("selfcheck", *headway.fake, "--out", "check")
    yield "selfcheck.json", read_json(headway.folder / "check/selfcheck.json")

    old = headway.run_fake("old", "early.*", "flaky.*", "hazard.*", "idle.skips", "litmus.*", status=(1,))
    yield "results.json", read_json(old)
    yield "results.json", read_json(headway.run_fake("shard", "plain.*", "--shard", "2/2", "--inject", "unchanged"))
    headway.set_gpu("ready", driver="590.1")
    new = headway.run_fake("new", "fatal.breaks_gpu", "early.*", "plain.*", status=(3,))
    yield "results.json", read_json(new)
    headway.call("merge", runs[0], "--out", "merged.json")
    yield "results.json", read_json(headway.folder / "merged.json")
    headway.set_gpu("absent")
    skipped = headway.run_fake("skipped", "early.*", status=(77,))
    headway.set_gpu("ready")
    again = headway.run_fake("again", "flaky.*", "hazard.batches", "litmus.*", "--soak", "9")
    for pair in (old, new), (old, again), (again, old), (old, skipped), (runs[0], runs[-1]):
        yield "compare", headway.json("compare", *pair, status=(0, 1))

    for trace in release.glob("traces/*.json"):
        yield "diagnose", headway.json("diagnose", "--trace", trace, status=(0, 1))
    tests = headway.build / "tests"
    headway.call("diagnose", "--save", "trace.json", "--", tests / "fake-cuda-program", "watchdog")
    yield "diagnose--save", read_json(headway.folder / "trace.json")


def json_keys(headway, release):
    """`exec exit_code number`. A value that was only ever null has no type."""
    types = {bool: "boolean", int: "number", float: "number", str: "string", list: "list", dict: "object"}
    found = {}
    for source, document in documents(headway, release):
        for path, value in nodes(document):
            found.setdefault(f"{source} {spell(path)}", set()).add(types.get(type(value)))
    for key, seen in found.items():
        if not SYMBOLS.search(key):
            yield from [f"{key} {name}" for name in seen if name] or [key]


LISTS = {"commands.txt": commands, "scenarios.txt": scenarios, "injections.txt": injections,
         "json-keys.txt": json_keys}


def without_prose(value):
    if isinstance(value, dict):
        return {key: without_prose(child) for key, child in value.items() if key not in PROSE}
    return [without_prose(item) for item in value] if isinstance(value, list) else value


def diagnosis(headway, trace):
    reply = headway.call("diagnose", "--json", "--trace", trace, status=(0, 1))
    return {"trace": trace.name, "status": reply.returncode, "json": without_prose(json.loads(reply.stdout))}


def digests(release):
    return [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(release)}"
            for path in sorted(release.glob("*/**/*")) if path.is_file()]
