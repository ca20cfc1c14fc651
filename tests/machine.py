"""Running the product as users do, in processes of its own."""

import socket
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "fcn_text"]
# As in the base install: importing any of these fails.
_BARE = (
    "import sys; sys.modules.update(dict.fromkeys(['tensorflow', 'keras', 'safetensors', 'tensorflow_datasets']));"
    "from fcn_text.cli.main import main; sys.exit(main())"
)


def command(*arguments, bare=False, **options):
    start = [sys.executable, "-c", _BARE] if bare else COMMAND
    return subprocess.run([*start, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
