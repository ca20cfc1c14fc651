"""Finds text in pictures, at any angle.

usage: fcn-text COMMAND [flags]

  detect    find the text in pictures
  evaluate  score a model, or any detector's boxes, against labels
  train     train a model on labelled pictures
  serve     answer HTTP requests with boxes or redacted files
  export    write a model for TF Serving, ONNX or LiteRT
  synth     render labelled pictures of made-up text

`fcn-text COMMAND --help` gives a command's flags and an example. `fcn-text --version` gives the version.
"""

import atexit
import gc
import importlib
import os
import signal
import sys
import textwrap
import threading
import warnings
from typing import TYPE_CHECKING

import fcn_text
from fcn_text.cli import process
from fcn_text.errors import Error, UsageError

if TYPE_CHECKING:
    from absl import flags

COMMANDS = ("detect", "evaluate", "train", "serve", "export", "synth")
# These have nothing to put away but unfinished files. The others may have processes, checkpoints or requests.
_ENDING_AT_ONCE = ("detect", "evaluate")


def _help(summary: str, values: flags.FlagValues) -> str:
    lines = [summary, "flags:"]
    for name in values:
        flag = values[name]
        if name != flag.name or name == "help":
            continue
        default = ",".join(map(str, flag.default)) if isinstance(flag.default, list) else flag.default
        text = flag.help.removesuffix(";\n    repeat this option to specify a list of values")
        text += f" (default: {default})" if default not in (None, False, "") else ""
        lines.append(textwrap.fill(text, 100, initial_indent=f"  --{name:<18}", subsequent_indent=" " * 22))
    return "\n".join([*lines, f"  --{'flagfile':<18}a file of more flags, one a line"])


def _dispatch(arguments: list[str]) -> int:
    from absl import flags

    from fcn_text.manifest import suggestion

    if not arguments or arguments[0] in ("-h", "--help", "help"):
        print(__doc__, end="", file=sys.stdout if arguments else sys.stderr)
        return 0 if arguments else 2
    if arguments[0] == "--version":
        print(f"fcn-text {fcn_text.__version__}")
        return 0
    if arguments[0] not in COMMANDS:
        raise UsageError(f"{arguments[0]} is not one of {', '.join(COMMANDS)}{suggestion(arguments[0], COMMANDS)}")
    command = importlib.import_module(f"fcn_text.cli.{arguments[0]}")
    values = flags.FlagValues()
    command.define(values)
    if {"-h", "--help"} & set(arguments):
        print(_help(command.__doc__ or "", values))
        return 0
    try:
        _, *rest = values(arguments)
    except flags.UnrecognizedFlagError as error:
        known = [f"--{name}" for name in values]
        raise UsageError(
            f"{arguments[0]} has no flag --{error.flagname}{suggestion(f'--{error.flagname}', known)}"
        ) from None
    except flags.Error as error:
        raise UsageError(" ".join(str(error).split())) from None
    if at_once := arguments[0] in _ENDING_AT_ONCE:  # tqdm's own lock is a semaphore, which an exit at once would leak.
        importlib.import_module("tqdm").tqdm.set_lock(threading.RLock())
    with process.ending_on_signals(at_once):
        return int(command.run(values, rest))


def _status(arguments: list[str]) -> int:
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt as interrupt:
        return 128 + int(next(iter(interrupt.args), signal.SIGINT))
    except Error as error:
        process.say(error)
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        process.say("out of memory")
        return 1
    except OSError as error:
        try:
            sys.stdout.flush()
        except OSError:
            process.abandon(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return 141
        process.say(f"{error.filename}: {error.strerror}" if error.filename else error)
        return 1


def main(arguments: list[str] | None = None) -> int:
    """Exits with 0, with 1 if some of the work failed, with 2 for a wrong command, or with 128 plus a signal."""
    with process.ending_on_signals(at_once=True):
        process.mend_streams()
        atexit.register(gc.freeze)  # Collecting all of Keras at exit takes seconds.
        if not sys.warnoptions:
            warnings.simplefilter("ignore")
        os.environ.setdefault("GRPC_VERBOSITY", "NONE")
        return _status(sys.argv[1:] if arguments is None else arguments)
