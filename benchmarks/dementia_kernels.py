"""The CPU seconds of `atrophy` with each of the three training loops, on trees for which each loop is selected."""

import time
from unittest.mock import patch

from harness import limit_to_one_thread

KERNELS = ("lockstep", "direct", "gram")
CASES = {(2, 2, 2): 40, (3, 3, 3): 10, (3, 3, 3, 3): 2}
"""Branching, and the number of seeds."""


def measure_seconds(kernel, branching, seed_count):
    from semrepro.dementia import atrophy, network
    from semrepro.dementia.hierarchy import tree

    with (
        patch.object(network, "_uses_lockstep", return_value=kernel == "lockstep"),
        patch.object(network, "_uses_gram_form", return_value=kernel == "gram"),
    ):
        atrophy(seeds=1, hidden=2)  # compiles the kernel
        start = time.process_time()
        atrophy(tree(branching), seeds=seed_count)
        return time.process_time() - start


if __name__ == "__main__":
    limit_to_one_thread()
    print(f"| Tree | Seeds | {' | '.join(KERNELS)} |\n|---|--:|--:|--:|--:|")
    for branching, seed_count in CASES.items():
        cells = (f"{measure_seconds(kernel, branching, seed_count):.3f}" for kernel in KERNELS)
        print(f"| {'×'.join(map(str, branching))} | {seed_count} | {' | '.join(cells)} |")
