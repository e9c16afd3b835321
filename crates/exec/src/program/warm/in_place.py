"""Runs a script again and again in one CPython. process/in_place.rs describes the protocol.

Each case gets new globals and new streams, and what it changed in the interpreter is put back.
Whenever something is amiss the process just ends, and `judge` runs that case in a fork.
"""

import atexit
import ctypes
import gc
import io
import os
import resource
import sys
from types import CodeType, ModuleType

CASES = 63
FILTERS = 2
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2
SIGSYS = 31
LONGEST_REQUEST = 4096
END_PROCESS = os._exit


def install_filters() -> None:
    """From here on, a system call whose effect would outlast a case ends the process."""
    libc = ctypes.CDLL(None)
    libc.signal(SIGSYS, libc._exit)
    for _ in range(FILTERS):
        steps = os.read(CASES, 1 << 13)
        address = ctypes.cast(ctypes.c_char_p(steps), ctypes.c_void_p).value
        program = (ctypes.c_long * 2)(len(steps) // 8, address or 0)
        if libc.prctl(PR_SET_SECCOMP, ctypes.c_long(SECCOMP_MODE_FILTER), program) != 0:
            END_PROCESS(1)


def names_in(code: CodeType) -> "set[str]":
    """The global names, attributes and modules that a script mentions."""
    inner = (names_in(it) for it in code.co_consts if isinstance(it, CodeType))
    return set(code.co_names).union(*inner)


class Interpreter:
    """The state of the interpreter that a script can change."""

    def __init__(self, code: CodeType) -> None:
        self.names = names_in(code)
        self.files: list[io.FileIO] = []
        vars(os)["_exit"] = self.exit_at_once
        reachable = (self.names | {"sys", "builtins"}) & sys.modules.keys()
        self.modules = [(vars(sys.modules[it]), dict(vars(sys.modules[it]))) for it in reachable]
        self.loaded = dict(sys.modules)
        self.lists = [(it, it[:]) for it in (sys.path, sys.argv)]
        self.recursion_limit = sys.getrecursionlimit()
        self.thresholds = gc.get_threshold()
        self.text = {"encoding": sys.stdout.encoding, "errors": sys.stdout.errors}

    def exit_at_once(self, status: int) -> None:
        """Stands in for `os._exit`: what is still buffered is lost, and no exit handler runs."""
        for file in self.files:
            file.close()
        atexit._clear()
        sys.exit(status)

    def open_streams(self) -> None:
        """Opens the streams as the interpreter does at its start."""
        encoding, errors = self.text.values()
        self.files = [io.FileIO(it, "w" if it else "r", False) for it in range(3)]
        stdin, stdout, stderr = self.files
        streams = {
            "stdin": io.TextIOWrapper(io.BufferedReader(stdin), encoding, errors, "\n"),
            "stdout": io.TextIOWrapper(io.BufferedWriter(stdout), encoding, errors, "\n"),
            "stderr": io.TextIOWrapper(io.BufferedWriter(stderr), encoding, "backslashreplace"),
        }
        for name, stream in streams.items():
            vars(stream)["mode"] = "r" if name == "stdin" else "w"
            vars(sys)[name] = vars(sys)[f"__{name}__"] = stream

    def restore(self) -> None:
        for current, saved in self.modules:
            current.update(saved)
            if len(current) != len(saved):
                for name in current.keys() - saved.keys():
                    del current[name]
        # The modules may have held the last references to the script's objects.
        gc.collect()
        # A module that the script loaded may remember the case.
        if sys.modules != self.loaded or sys.gettrace() or sys.getprofile():
            END_PROCESS(1)
        for items, saved_items in self.lists:
            items[:] = saved_items
        os.closerange(3, CASES)
        sys.setrecursionlimit(self.recursion_limit)
        gc.enable()
        gc.set_threshold(*self.thresholds)
        if "set_int_max_str_digits" in self.names:
            sys.set_int_max_str_digits(sys.flags.int_max_str_digits)
        if "random" in self.loaded and "seed" in self.names:
            self.loaded["random"].seed()
        if "decimal" in self.loaded:
            self.loaded["decimal"].setcontext(self.loaded["decimal"].Context())


def flush_open_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if not getattr(stream, "closed", False):
            stream.flush()


def run_case(code: CodeType) -> int:
    """Runs the script, and ends it as the interpreter would. Returns its exit status."""
    server, script = sys.modules["__main__"], ModuleType("__main__")
    vars(script).update(__file__=code.co_filename, __builtins__=sys.modules["builtins"])
    sys.modules["__main__"] = script
    status: object = 0
    try:
        try:
            exec(code, vars(script))  # noqa: S102
        except Exception as error:  # noqa: BLE001
            status = 1
            sys.excepthook(type(error), error, error.__traceback__)
    except SystemExit as request:
        status = 0 if request.code is None else request.code
    if not isinstance(status, int):
        print(status, file=sys.stderr)
        status = 1
    flush_open_streams()
    atexit._run_exitfuncs()
    flush_open_streams()
    # Freeing the script's objects runs their finalizers, and flushes the files that it opened.
    sys.modules["__main__"] = server
    del script
    gc.collect()
    flush_open_streams()
    return status & 0xFF


def run_in_place(code: CodeType, socket: int) -> None:
    """Runs a case for each message that comes on `socket`. It never returns."""
    try:
        # PyPy frees objects late, so one case's files could be flushed during the next.
        if sys.implementation.name != "cpython":
            return
        os.dup2(socket, CASES)
        os.close(socket)
        interpreter = Interpreter(code)
        install_filters()
        gc.freeze()
        os.write(CASES, b"!")
        while request := os.read(CASES, LONGEST_REQUEST):
            sys.argv[1:] = map(os.fsdecode, request[1:].split(b"\0")[:-1])
            interpreter.open_streams()
            status = run_case(code)
            interpreter.restore()
            usage = resource.getrusage(resource.RUSAGE_SELF)
            reply = (status, int((usage.ru_utime + usage.ru_stime) * 1e6), usage.ru_maxrss)
            os.write(CASES, b"".join(it.to_bytes(8, sys.byteorder) for it in reply))
    finally:
        END_PROCESS(1)
