"""Run the named benchmarks, or all of them, one after another."""

import subprocess
import sys

BENCHMARKS = "checks cpp grading opening papers review term validation waits".split()

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        sys.exit(f"The benchmark {name} failed.")
