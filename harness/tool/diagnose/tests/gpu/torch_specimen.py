"""Reads a number from behind a slow kernel, which is no hazard: torch_specimen.py [cured]"""

import sys

import torch


def main(cured: bool) -> int:
    number = torch.ones(1, device="cuda")
    for cycles in 1, 1, 1 if cured else 5_000_000_000:
        torch.cuda._sleep(cycles)
        number.item()
    return 0 if cured else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] == ["cured"]))
