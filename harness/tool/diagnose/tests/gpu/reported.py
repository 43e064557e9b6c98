"""PyTorch programs that go wrong as public reports describe: reported.py NAME [cured]

Status 3 means that the defect showed. Every wait gives up SPECIMEN_SECONDS (8, at most 20) after READY. A comment
"@name" marks where that program's kernel stands, and "@name.host" where Python does.
"""

import os
import sys
import time

import torch
import triton
import triton.language as tl
from triton.language.extra.cuda import globaltimer

SECONDS = float(os.environ.get("SPECIMEN_SECONDS", 8))
SECONDS = min(SECONDS, 20.0) if SECONDS > 0 else 8.0


def ready():
    print("READY", file=sys.stderr, flush=True)


def verdict(bad, complaint="STUCK until the deadline"):
    print(complaint if bad else "finished", flush=True)
    return 3 if bad else 0


# Kernels that read the clock run as one warp, so that all their threads leave a loop together.


@triton.jit
def set_deadline(deadline, span):
    tl.store(deadline, globaltimer() + span)


@triton.jit
def wait_for_peer(flag, deadline, gave_up):
    limit = tl.load(deadline)
    seen = tl.load(flag, volatile=True)
    while (seen == 0) & (globaltimer() < limit):  # @first_matmul_behind_collective
        seen = tl.load(flag, volatile=True)
    if seen == 0:
        tl.store(gave_up, 1)


@triton.jit(do_not_specialize=["count"])
def accumulate_rows(rows, total, lock, deadline, gave_up, count, ALWAYS_UNLOCK: tl.constexpr):
    row = tl.program_id(0)
    columns = tl.arange(0, 32)
    limit = tl.load(deadline)
    busy = tl.atomic_cas(lock, 0, 1)
    while (busy != 0) & (globaltimer() < limit):  # @triton_lock_kept
        busy = tl.atomic_cas(lock, 0, 1)
    if busy != 0:
        tl.store(gave_up, 1)
    elif row < count:
        tl.store(total + columns, tl.load(total + columns, volatile=True) + tl.load(rows + row * 32 + columns))
        tl.debug_barrier()
        tl.atomic_xchg(lock, 0)
    elif ALWAYS_UNLOCK:
        tl.atomic_xchg(lock, 0)


class Deadline:
    """Until start(), the deadline is in the past, so a warm-up never waits."""

    def __init__(self):
        self.time = torch.zeros(1, dtype=torch.int64, device="cuda")
        self.gave_up = torch.zeros(1, dtype=torch.int32, device="cuda")

    def start(self):
        torch.cuda.synchronize()
        self.gave_up.zero_()
        set_deadline[(1,)](self.time, int(SECONDS * 1e9), num_warps=1)
        torch.cuda.synchronize()
        ready()

    def verdict(self):
        torch.cuda.synchronize()
        return verdict(self.gave_up.item())


def first_matmul_behind_collective(cured):
    deadline = Deadline()
    joined = torch.zeros(1, dtype=torch.int32).pin_memory()
    joined_on_host = joined.numpy()
    left, right, product = (torch.ones(512, 512, device="cuda") for _ in range(3))
    communication = torch.cuda.Stream()
    torch.cuda.synchronize()

    def collective():
        with torch.cuda.stream(communication):
            wait_for_peer[(1,)](joined, deadline.time, deadline.gave_up, num_warps=1)

    collective()
    if cured:
        torch.mm(left, right, out=product)
    deadline.start()
    collective()
    time.sleep(0.02)
    torch.mm(left, right, out=product)  # @first_matmul_behind_collective.host
    joined_on_host[0] = 1
    return deadline.verdict()


def triton_lock_kept(cured):
    deadline = Deadline()
    rows, total = torch.ones(64, 32, device="cuda"), torch.zeros(32, device="cuda")
    lock = torch.zeros(1, dtype=torch.int32, device="cuda")

    def backward(count):
        rows.mul_(0.5)
        accumulate_rows[(64,)](rows, total, lock, deadline.time, deadline.gave_up, count, cured, num_warps=1)
        return total.relu().sum().item()  # @triton_lock_kept.host

    backward(64)
    deadline.start()
    backward(64)
    backward(48)  # sixteen programs have no row
    return deadline.verdict()


CASES = {
    case.__name__: case
    for case in (
        first_matmul_behind_collective,
        triton_lock_kept,
    )
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in CASES or sys.argv[2:] not in ([], ["cured"]):
        print("usage: reported.py NAME [cured], where NAME is one of", *CASES, sep="\n  ", file=sys.stderr)
        sys.exit(2)
    sys.exit(CASES[sys.argv[1]](sys.argv[2:] == ["cured"]))
