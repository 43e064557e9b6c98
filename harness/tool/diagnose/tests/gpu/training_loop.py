"""Trains two PyTorch models: one step of whichever a line of input names. Prints each step's milliseconds."""

import os
import sys
import time
from collections.abc import Callable

import torch


def trainer(width: int, batch: int, length: int) -> Callable[[], None]:
    layers = [torch.nn.TransformerEncoderLayer(width, 8, 4 * width, batch_first=True) for _ in range(4)]
    model = torch.nn.Sequential(*layers).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    data = torch.randn(batch, length, width, device="cuda")

    def step() -> None:
        optimizer.zero_grad()
        model(data).square().mean().backward()
        optimizer.step()

    return step


def report_time(steps: list[Callable[[], None]]) -> None:
    begin = time.perf_counter()
    for step in steps:
        step()
    torch.cuda.synchronize()
    print(1000 * (time.perf_counter() - begin), flush=True)


if __name__ == "__main__":
    # The second is so small that the host's calls are all there is to it: the worst case for a tracer.
    models = {"gpu_bound": trainer(1024, 16, 256), "host_bound": trainer(64, 2, 16)}
    report_time(3 * list(models.values()))
    # Processes that are compared must share their cores, whose speeds differ by more than the tracer costs.
    cores = sorted(os.sched_getaffinity(0))[-2:]
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), cores)
    for line in sys.stdin:
        report_time([models[line.strip()]])
