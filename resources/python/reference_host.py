"""Runs an experiment's Python script for Kernelscope, and stays warm between runs.

Requests and replies pass over descriptor 3. Each is a line of JSON, followed by the .npy files that it lists.
"""

import builtins
import faulthandler
import importlib
import inspect
import io
import json
import keyword
import linecache
import os
import signal
import sys
import traceback
import types
import uuid
from collections.abc import Mapping
from typing import Any, Dict, List, Optional, Sequence, Tuple

FUNCTIONS = ("inputs", "expected")
Message = Dict[str, Any]
Stamp = Optional[Tuple[int, int]]

os.set_inheritable(3, False)
requests = open(3, "rb", closefd=False)
replies = open(3, "wb", closefd=False)


class Refusal(Exception):
    """A fault of the script that has no traceback of its own."""


def send(message: Message, files: Sequence[bytes] = ()) -> None:
    sys.stdout.flush()
    replies.write(json.dumps({**message, "sizes": [len(file) for file in files]}).encode() + b"\n")
    for file in files:
        replies.write(file)
    replies.flush()


def timed_import(name: str, *rest: Any, **keywords: Any) -> Any:
    """Loading a large package, such as PyTorch, does not count towards the script's time limit."""
    if name in sys.modules or (current and os.path.exists(os.path.join(current.folder, name + ".py"))):
        return builtins.__import__(name, *rest, **keywords)
    send({"importing": True})
    try:
        return builtins.__import__(name, *rest, **keywords)
    finally:
        send({"importing": False})


def stamp_of(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_size


def is_installed(path: str) -> bool:
    """Whether a file is part of Python, of a package or of the system, and so none of the user's."""
    system = (os.path.dirname(os.__file__) + "/", "/proc/", "/sys/", "/dev/")
    return path.startswith(system) or "/site-packages/" in path or "/dist-packages/" in path


class Script:
    """One version of a script, with the files that it has read."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.folder = os.path.dirname(path)
        self.text = text
        self.version = uuid.uuid4().hex
        self.stamps: Dict[str, Stamp] = {}
        self.module = types.ModuleType("kernelscope_reference")
        vars(self.module).update(__file__=path, __builtins__={**vars(builtins), "__import__": timed_import})

    def is_current(self, text: str) -> bool:
        return text == self.text and all(stamp_of(path) == stamp for path, stamp in self.stamps.items())

    def enter(self) -> None:
        global current
        current = self
        sys.modules[self.module.__name__] = self.module
        sys.path[0] = self.folder
        sys.argv = [self.path]
        if os.path.isdir(self.folder):
            os.chdir(self.folder)

    def execute(self) -> None:
        # The user's own modules are imported anew, since they may have changed too.
        for name, module in list(sys.modules.items()):
            file = vars(module).get("__file__") if isinstance(module, types.ModuleType) else None
            if file in user_files and str(file).endswith(".py") and module is not self.module:
                del sys.modules[name]
        importlib.invalidate_caches()
        linecache.cache[self.path] = (len(self.text), None, self.text.splitlines(True), self.path)
        exec(compile(self.text, self.path, "exec"), vars(self.module))


scripts: Dict[str, Script] = {}
user_files: Dict[str, None] = {}
current: Optional[Script] = None


def note_open(event: str, arguments: Tuple[Any, ...]) -> None:
    if event != "open" or current is None or not isinstance(arguments[0], (str, os.PathLike)):
        return
    path = os.path.abspath(arguments[0])
    if arguments[2] & (os.O_WRONLY | os.O_RDWR) or is_installed(path):
        return
    if path.endswith(".pyc"):
        folder, name = os.path.split(path)
        path = os.path.join(os.path.dirname(folder), name.split(".")[0] + ".py")
    user_files[path] = None
    if path != current.path:
        current.stamps.setdefault(path, stamp_of(path))


def argument_for(parameter: str) -> str:
    """A kernel's argument whose name is a keyword here, such as `in`, is taken as `in_`."""
    return parameter[:-1] if parameter.endswith("_") and keyword.iskeyword(parameter[:-1]) else parameter


def describe(function: Any) -> Message:
    named = [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]
    return {
        "line": getattr(getattr(inspect.unwrap(function), "__code__", None), "co_firstlineno", 0),
        "parameters": [argument_for(parameter.name) for parameter in named],
        "required": [argument_for(parameter.name) for parameter in named if parameter.default is parameter.empty],
    }


def load(path: str, text: str) -> None:
    timed_import("numpy")
    script = scripts.pop(path, None)
    if script is None or not script.is_current(text):
        script = Script(path, text)
        script.enter()
        script.execute()
    scripts[path] = script
    names = vars(script.module)
    functions = {name: describe(names[name]) for name in FUNCTIONS if callable(names.get(name))}
    send({"version": script.version, "functions": functions})


def as_file(name: str, value: Any) -> bytes:
    import numpy

    if hasattr(value, "detach"):  # PyTorch
        value = value.detach().cpu()
        if value.is_floating_point() and value.element_size() < 4:
            value = value.float()
    elif hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):  # CuPy
        value = value.get()
    array = numpy.asarray(value)
    if array.dtype.name.startswith(("bfloat", "float8")):  # JAX
        array = array.astype(numpy.float32)
    if array.dtype.kind not in "biufcV" or array.dtype.hasobject:
        raise Refusal(f"gives a {type(value).__name__} for '{name}', which is no array of numbers")
    file = io.BytesIO()
    numpy.save(file, array)
    return file.getvalue()


def call(request: Message, files: List[bytes]) -> None:
    import numpy

    arguments = dict(request["texts"])
    for name, file in zip(request["names"], files):
        array = numpy.load(io.BytesIO(file))
        arguments[name] = array if array.ndim else array[()] if array.dtype.names else array.item()
    script = scripts[request["path"]]
    script.enter()
    named = {name + "_" * keyword.iskeyword(name): value for name, value in arguments.items()}
    result = vars(script.module)[request["function"]](**named)
    if not isinstance(result, Mapping):
        raise Refusal(f'must return a dict of arrays by name, as in {{"y": y}}, not {type(result).__name__}')
    send({"names": [str(name) for name in result]}, [as_file(name, value) for name, value in result.items()])


def failure(error: BaseException, path: str) -> Message:
    if isinstance(error, Refusal):
        return {"error": str(error), "line": 0, "frames": [], "refusal": True}
    frames = [
        {"file": frame.filename, "line": frame.lineno, "function": frame.name}
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename != __file__ and not frame.filename.startswith("<") and not is_installed(frame.filename)
    ]
    text = str(error)
    if isinstance(error, SyntaxError):
        frames.append({"file": error.filename or path, "line": error.lineno or 0, "function": "<module>"})
        text = error.msg
    text = type(error).__name__ + (": " + text if text else "")
    if isinstance(error, ModuleNotFoundError):
        text += f". The interpreter is {sys.executable}; install the module there, or name another"
        text += " in KERNELSCOPE_PYTHON"
    line = next((frame["line"] for frame in reversed(frames) if frame["file"] == path), 0)
    return {"error": text, "line": line, "frames": frames[-20:]}


def main() -> None:
    sys.dont_write_bytecode = True
    faulthandler.enable()
    faulthandler.register(signal.SIGTERM, chain=True)  # shows where a script hangs
    sys.addaudithook(note_open)
    for line in requests:
        request = json.loads(line)
        files = [requests.read(size) for size in request["sizes"]]
        try:
            if "function" in request:
                call(request, files)
            else:
                load(request["path"], request["text"])
        except BaseException as error:
            send(failure(error, request["path"]))


if __name__ == "__main__":
    main()
