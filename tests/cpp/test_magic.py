"""`%%cpp` in a real kernel."""

import psutil
import pytest
from jupyter_client.manager import start_new_kernel

pytestmark = pytest.mark.slow


def test_the_kernel_outlives_crashes_and_interrupts_and_leaves_no_process():
    manager, client = start_new_kernel(startup_timeout=180)
    messages = []

    def run(code, interrupt=False):
        def note(message):
            messages.append(message)
            if interrupt and message["msg_type"] == "stream":
                manager.interrupt_kernel()

        messages.clear()
        reply = client.execute_interactive(code, output_hook=note, stop_on_error=False, timeout=900)
        return reply["content"]

    try:
        assert run("%load_ext tensortutor")["status"] == "ok"
        assert run("%%cpp\nint twice(int n) { return 2 * n; }")["status"] == "ok"
        for message in messages:
            if message["msg_type"] in ("stream", "display_data"):
                assert message["content"]["metadata"] == {"tensortutor": {"transient": True}}

        crash = run("%%cpp\nvolatile int* p = nullptr;\n*p = 1;")
        assert crash["ename"] == "Crash" and len(crash["traceback"]) == 2

        endless = "%%cpp --timeout 0\nstd::cout << 1;\nfor (volatile int i = 0;; i = 1) {}"
        assert run(endless, interrupt=True)["ename"] == "KeyboardInterrupt"
        assert run("assert twice(4) == 8")["status"] == "ok"

        kernel = psutil.Process(manager.provisioner.pid)
        children = kernel.children(recursive=True)
        kernel.kill()
        _, left = psutil.wait_procs(children, timeout=5)
        assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in left)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
