"""What only a GPU can show of `headway explore`. docs/explore.md says how to run each part."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

RARE_DEFECT = "wait_lost.once_in_50000"


def run(*command, **environment):
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=300)


def results_of(options, *arguments):
    with tempfile.TemporaryDirectory() as out:
        run(options.build / "bin/headway", *arguments, "--out", out)
        return json.loads(Path(out, "results.json").read_text())["results"]


def bare_rate(options, scenario):
    worker = options.build / "tests/explore-benchmark"
    printed = run(options.build / "bin/headway", "exec", "--timeout", "60", "--", worker, "--run", scenario).stdout
    events = [json.loads(line.split(" ", 1)[1]) for line in printed.splitlines() if line.startswith("@headway ")]
    return next(event["value"] for event in events if event["event"] == "measured")


def seconds_to_catch(options, seed):
    """Whole processes up to the one that catches, and of that one its start-up and its search."""
    seconds = 0
    for scenario in options.scenarios:
        (result,) = results_of(options, "run", scenario, "--inject", RARE_DEFECT, "--seed", str(seed), "--timeout", "2.5")
        if result["exploration"]["failure"]:
            return seconds + options.start_up + result["exploration"]["seconds"]
        seconds += result["seconds"]
    return float("inf")


def speed(options):
    # A bare loop waits for nothing, so it could lower a semaphore that a later program has raised.
    results = [result for result in results_of(options, "explore") if result["scenario"] != "explore.semaphores"]
    if unfit := next((result for result in results if result["outcome"] != "pass"), None):
        print("Skipped, since not every scenario passed here:", unfit["where"])
        return True
    print(f"{'':22}{'checked calls/s':>16}{'bare calls/s':>14}{'tested edges/s':>16}")
    for result in results:
        rates = {name: measure["value"] for name, measure in result["measures"].items()}
        bare = bare_rate(options, result["scenario"].replace("explore.", "bare."))
        print(f"{result['scenario']:22}{rates['calls_per_second']:16,.0f}{bare:14,.0f}{rates['tested_edges_per_second']:16,.0f}")
    options.scenarios = [result["scenario"] for result in results]
    options.start_up = max(result["seconds"] - result["exploration"]["seconds"] for result in results)
    times = sorted(seconds_to_catch(options, seed) for seed in range(1, 10))
    print(f"{RARE_DEFECT} is caught in a median of {statistics.median(times):.2f} s:", *(f"{time:.2f}" for time in times))
    return True


def collect(options):
    options.folder.mkdir(parents=True, exist_ok=True)
    for path in sorted(options.selfcheck.glob("*.*/results.json")):
        for result in json.loads(path.read_text())["results"]:
            failure = result.get("exploration", {}).get("failure")
            if failure and "-lvulkan" not in failure["reproducer"]:
                (options.folder / f"{path.parent.name}.cu").write_text(failure["reproducer"])
                print(path.parent.name, failure["clause"], failure["calls"], "calls")
    return True


def reproducers(options):
    sources = sorted(options.folder.glob("*.cu"))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(8) as pool:

        def on_real_driver(source):
            program = Path(folder, source.stem)
            return run("nvcc", "-arch=native", "-o", program, source).returncode or run(program).returncode

        statuses = list(pool.map(on_real_driver, sources))
    all_behave = bool(sources)
    for source, real in zip(sources, statuses):
        host = options.build / "tests/reproducers-injected"
        faulty = run(host, "--role", "reproduce", HEADWAY_INJECTION=source.stem, REPRODUCER=source.stem)
        print(f"{source.stem}: {real} on the real driver, {faulty.returncode} on the faulty one:", *faulty.stdout.splitlines()[-1:])
        all_behave &= real == 0 and faulty.returncode == 1 and "FAILED" in faulty.stdout
    return all_behave


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[5] / "build")
    parts = parser.add_subparsers(required=True)
    parts.add_parser("speed", help="calls a second beside a bare loop, and time to catch").set_defaults(part=speed)
    collecting = parts.add_parser("collect", help="copy a self-check's reproducers into a folder")
    collecting.add_argument("selfcheck", type=Path)
    collecting.add_argument("folder", type=Path)
    collecting.set_defaults(part=collect)
    running = parts.add_parser("reproducers", help="run each on the real driver and on its faulty one")
    running.add_argument("folder", type=Path)
    running.set_defaults(part=reproducers)
    options = parser.parse_args()
    raise SystemExit(0 if options.part(options) else 1)


if __name__ == "__main__":
    main()
