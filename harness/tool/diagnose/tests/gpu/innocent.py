"""Python programs that are only slow, or use much of CUDA, and so must get no advice: innocent.py NAME"""

import datetime
import io
import os
import sys
import threading
import time

SLOW_CYCLES = 10_000_000_000  # about 5 s


def stop_soon():
    threading.Timer(3, os._exit, [1]).start()


def behind_slow_kernel(then):
    import torch

    numbers = torch.ones(1 << 24, device="cuda")
    del numbers
    numbers = torch.ones(1000, device="cuda")
    torch.cuda._sleep(1)
    numbers.add_(1).mul_(2)
    torch.cuda._sleep(SLOW_CYCLES)
    then(torch, numbers)
    torch.cuda.synchronize()


def empty_cache():
    behind_slow_kernel(lambda torch, numbers: torch.cuda.empty_cache())


def save():
    behind_slow_kernel(lambda torch, numbers: torch.save(numbers, io.BytesIO()))


def new_operator():
    behind_slow_kernel(lambda torch, numbers: numbers.erfinv())


def download_behind_300_kernels():
    behind_slow_kernel(lambda torch, numbers: [numbers.add_(1) for _ in range(300)][-1].cpu())


def cublas_stopped():
    import torch

    matrix = torch.ones(16384, 16384, device="cuda")
    product = matrix @ matrix
    torch.cuda.synchronize()
    stop_soon()
    for _ in range(40):
        torch.mm(matrix, matrix, out=product)
    torch.cuda.synchronize()


def data_loader():
    import torch

    total = torch.zeros(1, device="cuda")
    for (batch,) in torch.utils.data.DataLoader(
        torch.utils.data.TensorDataset(torch.ones(512, 8)), batch_size=8, num_workers=4, pin_memory=True
    ):
        total += batch.cuda(non_blocking=True).sum()
    sys.exit(1)  # a failure makes Headway look at every process


def compiled_graphs():
    import torch

    step = torch.compile(lambda numbers: (numbers.sin() + 1).sum(), mode="reduce-overhead")
    for _ in range(20):
        assert step(torch.zeros(64, device="cuda")).item() == 64


def jax_steps():
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    step = jax.jit(lambda matrix: jax.numpy.tanh(matrix @ matrix))
    matrix = jax.numpy.ones((256, 256))
    for _ in range(20):
        matrix = step(matrix)
    assert matrix.devices().pop().platform == "gpu" and float(matrix[0, 0]) == 1


def profiler():
    import torch

    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        torch.ones(64, device="cuda").mul_(2).sum().item()
    assert any(event.device_type == torch.autograd.DeviceType.CUDA for event in profile.events())


def rank_stalls_on_host():
    """For torchrun. Rank 1 sleeps in its third step, and rank 0 dies of its timeout."""
    import torch

    torch.distributed.init_process_group("gloo", timeout=datetime.timedelta(seconds=4))
    for step in range(5):
        if step == 2 and os.environ["RANK"] == "1":
            time.sleep(30)
        torch.distributed.all_reduce(torch.ones(8, device="cuda").mul_(2).cpu())


if __name__ == "__main__":
    globals()[sys.argv[1]]()
