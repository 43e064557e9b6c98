#!/usr/bin/env python3
"""Tests `headway diagnose` on a real GPU: each specimen and its twin, the experiments, and the overhead.

Keeps each trace and its diagnosis in the output folder. Exits with 1 if any check fails, and with 77 if
no specimen can run here.
"""

import argparse
import importlib.util
import json
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

# Long enough to start CUDA and stall for a second, and shorter than the specimens' own patience.
TIMEOUT = ["--timeout", "3.5"]

HAZARDS = {
    "cold_handshake": ["handshake.cold_setter"],
    "first_launch": ["hidden_wait.first_launch"],
    "late_load": ["hidden_wait.first_launch"],
    "free_device": ["hidden_wait.free"],
    "free_host": ["hidden_wait.free_host"],
    "stack_size": ["hidden_wait.set_stack_size"],
    "pageable_download": ["hidden_wait.pageable_download"],
    "pageable_upload": ["hidden_wait.pageable_upload"],
    "full_queue": ["queue.depth"],
    "one_connection": ["queue.connections_1"],
    "legacy_stream": ["default_stream.legacy_waits_for_blocking"],
    "lock_across_sync": ["host_function.lock_held_across_sync"],
    "two_host_functions": ["host_function.two_at_once"],
    "oversized_grid": ["progress.grid_barrier_one_block_over"],
    "launch_blocking": ["environment.launch_blocking_waiter"],
    "use_after_fork": ["process.use_after_fork"],
    "slow_kernel": [],
}


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)


def hazards_in(said: dict[str, Any]) -> list[str]:
    return [finding["hazard"] for finding in said["findings"]]


def times_in(command: list[str]) -> dict[str, float]:
    done = run(command)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return {name: float(time) for name, time in map(str.split, done.stdout.splitlines())}


def start(command: list[str]) -> subprocess.Popen[str]:
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def time_step(loop: subprocess.Popen[str], model: str | None) -> float:
    """The milliseconds of one step of training_loop.py, or with no model, of its warm-up."""
    assert loop.stdin and loop.stdout
    if model:
        print(model, file=loop.stdin, flush=True)
    return float(loop.stdout.readline() or sys.exit("a training loop died"))


class Acceptance:
    def __init__(self, build: Path, out: Path) -> None:
        self.diagnose_command = [str(build / "bin/headway"), "diagnose"]
        self.specimens = str(build / "tests/diagnose-specimens")
        self.out = out
        self.failures = 0

    def check(self, what: str, passed: bool, seen: object) -> None:
        self.failures += not passed
        line = f"{'ok  ' if passed else 'FAIL'} {what}: {seen}"
        print(line, flush=True)
        with open(self.out / "summary.txt", "a", encoding="utf-8") as summary:
            print(line, file=summary)

    def check_healthy(self, what: str, said: dict[str, Any]) -> None:
        healthy = said["outcome"] == "finishes" and said["traced_processes"] > 0 and not said["findings"]
        self.check(what, healthy, [said["outcome"], *hazards_in(said), *said["notes"]])

    def diagnose(self, name: str, options: list[str], command: list[str]) -> dict[str, Any]:
        trace = str(self.out / f"{name}.trace.json")
        done = run([*self.diagnose_command, "--json", "--save", trace, *options, "--", *command])
        if not done.stdout:
            sys.exit(f"{name}: {done.stderr}")
        prose = run([*self.diagnose_command, "--trace", trace]).stdout
        (self.out / f"{name}.txt").write_text(done.stderr + prose, encoding="utf-8")
        said: dict[str, Any] = json.loads(done.stdout)
        return said

    def pair(self, name: str, options: list[str], command: list[str], hazards: list[str]) -> dict[str, Any]:
        said = self.diagnose(name, options, command)
        passed = hazards_in(said) == hazards and (bool(hazards) or said["stalled"])
        self.check(name, passed, hazards_in(said) if passed else (hazards_in(said), said["outcome"], said["notes"]))
        twin = self.diagnose(f"{name}-cured", ["--timeout", "60"], [*command, "cured"])
        self.check_healthy(f"{name} cured", twin)
        return said

    def plain_cuda(self) -> None:
        with ThreadPoolExecutor(3) as pool:  # they only wait, and a diagnosis must hold on a shared GPU
            pairs = pool.map(lambda name: self.pair(name, TIMEOUT, [self.specimens, name], HAZARDS[name]), HAZARDS)
            said = dict(zip(HAZARDS, pairs))
        in_child = ["sh", "-c", '"$0" free_device "$@"; exit $?', self.specimens]
        self.pair("child_process", TIMEOUT, in_child, HAZARDS["free_device"])
        for name in "cold_handshake", "free_device":
            callers = [thread["callers"][0] for thread in said[name]["threads"] if thread["callers"]]
            named = any(caller["function"] == f"{name}()" and caller["line"] for caller in callers)
            self.check(f"{name} has its function and line", named, callers)
        states = [thread["state"] for thread in said["lock_across_sync"]["threads"]]
        self.check("a host function is seen running", "in_host_function" in states, states)

    def experiments(self) -> None:
        options = ["--experiments", *TIMEOUT]
        said = self.diagnose("eager-experiment", options, [self.specimens, "cold_handshake"])
        certainties = [finding["certainty"] for finding in said["findings"]]
        self.check("eager loading proves the cold setter", certainties == ["proven"], certainties)
        said = self.diagnose("batching-experiment", options, [self.specimens, "watch_memory"])
        warned = said["outcome"] == "finishes" and hazards_in(said) == ["submission.launch_then_sleep"]
        self.check("imitated batching warns", warned, hazards_in(said))
        said = self.diagnose("batching-experiment-cured", options, [self.specimens, "watch_memory", "cured"])
        outcomes = {experiment["outcome"] for experiment in said["experiments"]}
        self.check("its twin finishes under every change", outcomes == {"finishes"}, outcomes)

    def has(self, module: str) -> bool:
        found = importlib.util.find_spec(module) is not None
        self.check(f"{module} is installed", found, sys.executable)
        return found

    def python(self) -> None:
        # Python's start-up time varies too much for a timeout, so these are left to give up by themselves.
        for module, hazards in ("cupy", ["hidden_wait.free"]), ("torch", []):
            if self.has(module):
                command = [sys.executable, str(HERE / f"{module}_specimen.py")]
                self.pair(module, ["--stall-after", "1", "--timeout", "60"], command, hazards)

    def calls(self) -> None:
        command = [self.specimens, "time_calls"]
        runs = [times_in([*prefix, *command]) for _ in range(3) for prefix in ([], [*self.diagnose_command, "--"])]
        for name in runs[0]:
            bare, traced = (min(times[name] for times in runs[first::2]) for first in (0, 1))
            self.check(f"{name} gains under 2,000 ns", traced - bare < 2000, f"{bare:.0f} -> {traced:.0f} ns")

    def training(self) -> None:
        """Untraced and traced processes live side by side and take turns, so that drift falls on both alike."""
        if not self.has("torch"):
            return
        command = [sys.executable, str(HERE / "training_loop.py")]
        tracing = [*self.diagnose_command, "--stall-after", "600"]
        trace = str(self.out / "training.trace.json")
        prefixes = [[], [*tracing, "--save", trace, "--"]] + [[], [*tracing, "--"]] * 3
        with ExitStack() as stack:
            loops = [stack.enter_context(start([*prefix, *command])) for prefix in prefixes]
            for loop in loops:
                time_step(loop, None)
            for name, turns in ("gpu_bound", 10), ("host_bound", 150):
                rounds = [[time_step(loop, name) for loop in loops] for _ in range(turns)]
                medians = [statistics.median(times) for times in zip(*rounds)]
                bare, traced = statistics.mean(medians[0::2]), statistics.mean(medians[1::2])
                each = " ".join(f"{median:.2f}" for median in medians)
                seen = f"{bare:.2f} -> {traced:.2f} ms, {traced / bare - 1:+.1%} (untraced and traced in turn: {each})"
                self.check(f"a {name} step gains under 3%", traced < 1.03 * bare, seen)
        said = json.loads(run([*self.diagnose_command, "--json", "--trace", trace]).stdout)
        self.check_healthy("training is traced and healthy", said)


def main() -> int:
    parts = ["plain_cuda", "experiments", "python", "calls", "training"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[4] / "build")
    parser.add_argument("--out", type=Path, default=Path("headway-results/diagnose"))
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()

    acceptance = Acceptance(options.build, options.out)
    if not Path(acceptance.specimens).exists():
        parser.error(f"{acceptance.specimens} is not built")
    probe = run([acceptance.specimens, "slow_kernel", "cured"])
    if probe.returncode != 0:
        print(f"no specimen can run here: {probe.stderr.strip()}", file=sys.stderr)
        return 77
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "summary.txt").unlink(missing_ok=True)
    for part in [options.only] if options.only else parts:
        getattr(acceptance, part)()
    print(f"{acceptance.failures} checks failed; the traces are in {options.out}")
    return 1 if acceptance.failures else 0


if __name__ == "__main__":
    sys.exit(main())
