"""Reads the sources to find which scenarios reach device code that depends on __CUDA_ARCH__."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

CAPABILITIES = (50, 60, 70, 75, 80, 86, 89, 90, 100, 120)

COMMENT_OR_LITERAL = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\])'""")
DIRECTIVE = re.compile(r"^\s*#(?:.*\\\n)*.*", re.MULTILINE)
SCENARIO = re.compile(r"\s*(?:GUARANTEE|HAZARD)\(\s*(\w+),\s*(\w+)")
# These come ahead of a definition's name, and would be mistaken for it.
PREFIX = re.compile(r"template\s*<[^>]*>|\[\[\w+\]\]|(?:__launch_bounds__|decltype)\([^)]*\)")


def definitions(source: str) -> Iterator[str]:
    """Yields each function, type and variable at namespace scope."""
    source = DIRECTIVE.sub("", COMMENT_OR_LITERAL.sub("", source))
    depth = start = 0
    for mark in re.finditer(r"(?<!using )namespace [\w: ]*\{|[(){};]", source):
        if mark[0].startswith("namespace") or (depth == 0 and mark[0] == "}"):
            start = mark.end()
            continue
        depth += (mark[0] in "({") - (mark[0] in ")}")
        if depth == 0 and mark[0] in "};":
            yield " ".join(source[start:mark.end()].split())
            start = mark.end()


def name_of(definition: str) -> str:
    """A member counts as its class, and a kernel's function as its handle."""
    if scenario := SCENARIO.match(definition):
        return f"{scenario[1]}.{scenario[2]}"
    if handle := re.match(r"HEADWAY_KERNEL\((\w+)", definition):
        return handle[1]
    name = re.search(r"(\w+)(?:::~?\w+)?\s*(?:[({=;\[]|:(?!:))", PREFIX.sub("", definition))
    return name[1].removesuffix("_kernel") if name else ""


def by_name(sources: Iterable[str]) -> dict[str, str]:
    texts: dict[str, str] = defaultdict(str)
    for source in sources:
        for definition in definitions(source):
            texts[name_of(definition)] += definition + "\n"
    return texts


def spread(floors: dict[str, int], texts: dict[str, str]) -> dict[str, int]:
    """Whatever mentions a name inherits its floor."""
    mentions = {name: {word.removesuffix("_kernel") for word in re.findall(r"\w+", text)}
                for name, text in texts.items() if name}
    floors = dict(floors)
    while raised := {name: floor for name, words in mentions.items()
                     if (floor := max(floors.get(word, 0) for word in words)) > floors.get(name, 0)}:
        floors |= raised
    return floors


def kernel_floors(source: str) -> dict[str, int]:
    """For each kernel that is not always the same, the least capability from which it is whole."""
    source = re.sub(r"^#(include|error|pragma once).*", "", source, flags=re.MULTILINE)

    def compiled_for(capability: int) -> dict[str, str]:
        command = ["c++", "-E", "-P", "-x", "c++", "-D__CUDACC__", f"-D__CUDA_ARCH__={capability}0", "-"]
        return by_name([subprocess.run(command, input=source, text=True, stdout=subprocess.PIPE, check=True).stdout])

    builds = [compiled_for(capability) for capability in CAPABILITIES]
    floors = {name: capability
              for capability, older, newer in zip(CAPABILITIES[1:], builds, builds[1:])
              for name in newer if older.get(name) != newer[name]}
    return {name: floor for name, floor in spread(floors, builds[-1]).items()
            if re.search("__global__|preloaded", builds[-1].get(name, ""))}


def device_source(root: Path) -> str:
    return "\n".join(path.read_text() for pattern in ("*.cuh", "*.cu") for path in sorted((root / "kernels").glob(pattern)))


def scenario_floors(root: Path, kernels: dict[str, int]) -> dict[str, int]:
    """For each scenario that reaches one of the kernels, the highest of their floors. A table of scenarios appears
    under the name of its variable."""
    library = by_name(path.read_text() for folder in ("scenario", "litmus", "explore")
                      for path in (root / "harness/worker" / folder).glob("*.?pp"))
    shared = spread(kernels, library)
    floors = {}
    for path in (root / "conformance").glob("*.cpp"):
        texts = by_name([path.read_text()])
        floors |= {name: floor for name, floor in spread(shared, texts).items()
                   if name in texts and ("." in name or re.search(r"\bdeclare\(", texts[name]))}
    return floors
