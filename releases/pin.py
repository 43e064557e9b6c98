"""pin.py BUILD RELEASE: writes the lists in a release's folder, from a build of that release."""

import json
import sys
from pathlib import Path

from program import LISTS, Program, diagnosis, digests


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def pin(build, release):
    with Program(build) as headway:
        for name, lines_of in LISTS.items():
            write_lines(release / name, sorted(set(lines_of(headway, release))))
        write_lines(release / "diagnoses.jsonl",
                    (json.dumps(diagnosis(headway, trace)) for trace in sorted(release.glob("traces/*.json"))))
    write_lines(release / "SHA256SUMS", digests(release))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    pin(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
