"""The long run of the fault harness in tests/faults. It needs root, to mount a small disk.

python -m benchmarks.faults [--rounds 10] [--seed 0] [--deployment embedded|scaled|bucket]
"""

import argparse
import json
import tempfile
from pathlib import Path

from tests.faults.faults import FAULTS
from tests.faults.harness import withstand


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="how often each kind of fault strikes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--deployment", choices=FAULTS, action="append")
    arguments = parser.parse_args()
    for kind in arguments.deployment or FAULTS:
        folder = Path(tempfile.mkdtemp(prefix=f"labelplan-faults-{kind}-"))
        print(f"{kind}: logging to {folder}", flush=True)
        print(json.dumps(withstand(kind, folder, arguments.rounds, arguments.seed, workers=2), indent=2))


if __name__ == "__main__":
    main()
