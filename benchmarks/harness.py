"""Times semrepro beside its peers, on one thread, and checks that they compute the same.

    python benchmarks/harness.py [WORD ...]     only the cases whose file and name hold every word

Each contender runs in a process of its own: once to warm up, so that nobody's compilation is timed, and then
up to seven times. The best time counts. Memory is that process's peak, imports included.
"""

import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

FILES = ("gru", "perirhinal", "dementia", "preprocessing", "time_resolved")
REPEAT_SECONDS = 4
TARGET_RATIO = 2


@dataclass(frozen=True)
class Case:
    """One piece of work."""

    name: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    agree: Callable[[Any, Any], bool]
    peer_scale: dict[str, float] = field(default_factory=dict)
    """A very slow peer does 1/scale of the work, and its time is multiplied."""


def measure(work: Callable[[], Any]) -> tuple[Any, float, float]:
    """The result, the best seconds after a warm-up, and this process's peak MB."""
    result, times = work(), []
    while not times or (len(times) < 7 and sum(times) < REPEAT_SECONDS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return result, min(times), peak


def run_isolated(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call it in a new process."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def _measure_contender(file: str, index: int, peer: str | None) -> tuple[Any, float, float]:
    case = import_module(file).CASES[index]
    return measure(case.peers[peer] if peer else case.ours)


def limit_to_one_thread() -> None:
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")})
    os.environ.update(JAX_PLATFORMS="cpu", XLA_FLAGS="--xla_cpu_multi_thread_eigen=false")
    # These would hold the peers' matrix products to an older processor's speed.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def main(words: list[str]) -> int:
    limit_to_one_thread()
    cases = [
        (file, index, case)
        for file in FILES
        for index, case in enumerate(import_module(file).CASES)
        if all(word.lower() in f"{file} {case.name}".lower() for word in words)
    ]
    if not cases:
        sys.exit(f"No case name contains all of the words {words}. docs/performance.md lists the cases.")
    print(f"| Work | Ours, s | Peer | Peer, s | Ratio | Target of {TARGET_RATIO}× | Peak MB, ours / peer |")
    print("|---|--:|---|--:|--:|---|--:|")
    disagreements = []
    for file, index, case in cases:
        result, seconds, memory = run_isolated(_measure_contender, file, index, None)
        for peer in case.peers:
            peer_result, peer_seconds, peer_memory = run_isolated(_measure_contender, file, index, peer)
            scale = case.peer_scale.get(peer, 1)
            ratio = peer_seconds * scale / seconds
            if not case.agree(result, peer_result):
                disagreements.append(f"{case.name}: {peer} computes something else")
            verdict = "met" if ratio >= TARGET_RATIO else "MISSED"
            print(
                f"| {case.name} | {seconds:.3g} | {peer}{f' (1/{scale:g} timed)' * (scale != 1)} "
                f"| {peer_seconds * scale:.3g} | {ratio:.1f}× | {verdict} | {memory:.0f} / {peer_memory:.0f} |",
                flush=True,
            )
    print(*disagreements or ["Every peer agrees with semrepro."], sep="\n")
    return bool(disagreements)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
