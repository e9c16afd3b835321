"""A fork server for CPython and PyPy. process/supervisor/warm.rs describes the protocol.

Its arguments are the number of the `clone` system call, the modules to preload, and the script.
"""

import _socket  # The `socket` module above it would double the size of every fork.
import atexit
import ctypes
import gc
import os
import resource
import sys
from types import CodeType, ModuleType

# The text of in_place.py comes before this file's, so only a type checker imports it.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from in_place import run_in_place  # noqa: TC004

SUPERVISOR = 3
CLONE_PARENT, CLONE_CHILD_CLEARTID, CLONE_CHILD_SETTID = 0x8000, 0x200000, 0x1000000
PR_GET_TID_ADDRESS = 40
SIGCHLD = 17
ANY_CORE = -1
IS_CPYTHON = sys.implementation.name == "cpython"
RUNTIME = ctypes.PyDLL(None) if IS_CPYTHON else ctypes.CDLL(None)
FLUSH_C_STREAMS = RUNTIME.fflush
# Emptied before a full shutdown, since the interpreter last flushes a stream when it frees it.
STREAMS = [sys.stdout, sys.stderr]


def clone_arguments(clone_call: int) -> "list[ctypes.c_long]":
    """Arguments for `clone` that, like fork(), update the C library's copy of the thread's id."""
    address = ctypes.c_long(0)
    RUNTIME.prctl(PR_GET_TID_ADDRESS, ctypes.byref(address))
    flags = CLONE_PARENT | SIGCHLD | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID
    last_two = [address.value, 0] if os.uname().machine == "x86_64" else [0, address.value]
    return [ctypes.c_long(number) for number in (clone_call, flags, 0, 0, *last_two)]


def reseed() -> None:
    if "random" in sys.modules:
        sys.modules["random"].seed()


def serve(clone_call: int) -> "int | None":
    """Forks for each request. Returns only in a copy, which has its streams and arguments.

    It returns the socket of a session in place, if the copy is to be one.
    """
    syscall, arguments = RUNTIME.syscall, clone_arguments(clone_call)
    if IS_CPYTHON:
        before, in_parent = RUNTIME.PyOS_BeforeFork, RUNTIME.PyOS_AfterFork_Parent
        in_child = RUNTIME.PyOS_AfterFork_Child
        # Otherwise a collection in a copy would touch, and so copy, every page of the server's.
        gc.freeze()
    supervisor = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET, 0, SUPERVISOR)
    all_cores, core = (ctypes.c_char * 128)(), ANY_CORE
    RUNTIME.sched_getaffinity(0, len(all_cores), all_cores)
    set_cores = RUNTIME.sched_setaffinity
    supervisor.send(b"!")
    while True:
        message, attached, _, _ = supervisor.recvmsg(4096, 64)
        if not attached:
            os._exit(0)
        streams = memoryview(attached[0][2]).cast("i").tolist()
        wanted = int.from_bytes(message[8:16], sys.byteorder, signed=True)
        if wanted != core:
            core = wanted
            cores = all_cores.raw if core == ANY_CORE else (1 << core).to_bytes(128, "little")
            set_cores(0, len(cores), cores)
        if IS_CPYTHON:
            before()
        copy = syscall(*arguments)
        if copy < 0:
            os._exit(1)
        if copy == 0:
            break
        if IS_CPYTHON:
            in_parent()
        for stream in streams:
            os.close(stream)
    if IS_CPYTHON:
        in_child()
    else:
        reseed()
    supervisor.send(os.getpid().to_bytes(4, sys.byteorder))
    supervisor.close()
    session = streams.pop() if len(streams) > 3 else None
    if session is None:
        set_cores(0, len(all_cores), all_cores)
    sys.argv[1:] = map(os.fsdecode, message[16:].split(b"\0")[:-1])
    limit = int.from_bytes(message[:8], sys.byteorder)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    return session


def needs_full_shutdown() -> bool:
    """Whether the interpreter has more to do before its exit handlers than to flush its streams."""
    if not IS_CPYTHON or sys.stdout is not STREAMS[0] or sys.stderr is not STREAMS[1]:
        return True
    threading = sys.modules.get("threading")
    return bool(
        threading and (threading.active_count() > 1 or getattr(threading, "_threading_atexits", 0))
    )


def has_finalizers(code: CodeType) -> bool:
    """Whether freeing the script's objects could run its code or flush its files."""
    # The objects that the server made are frozen, and not listed.
    kinds = set(map(type, gc.get_objects()))
    may_hide_them = "freeze" in code.co_names or "weakref" in code.co_names
    return may_hide_them or any(hasattr(it, "__del__") for it in kinds)


def flush() -> bool:
    """Flushes the streams, as the interpreter does after a script. Says whether that worked."""
    worked = True
    for stream in (sys.stderr, sys.stdout):
        try:
            stream.flush()
        except Exception:  # noqa: BLE001
            worked = False
    return worked


def run(code: CodeType) -> None:
    """Runs the script. The slow shutdown is skipped only if it would change nothing."""
    module = ModuleType("__main__")
    vars(module).update(__file__=code.co_filename, __builtins__=sys.modules["builtins"])
    sys.modules["__server__"], sys.modules["__main__"] = sys.modules["__main__"], module
    status: object = None
    try:
        exec(code, vars(module))  # noqa: S102
        status = 0
    except SystemExit as request:
        status = 0 if request.code is None else request.code
        raise
    finally:
        # The interpreter has its own rules for any other status.
        if flush() and isinstance(status, int) and 0 <= status < 256 and not needs_full_shutdown():
            atexit._run_exitfuncs()
            if not needs_full_shutdown() and not has_finalizers(code) and flush():
                FLUSH_C_STREAMS(None)
                os._exit(status)
        STREAMS.clear()
        # A frozen object is never freed, nor is one of the script's that it refers to.
        if IS_CPYTHON and "freeze" not in code.co_names:
            gc.unfreeze()


def shadows_a_module(folder: str) -> bool:
    """Whether a new interpreter could take one of the program's files for a module loaded here."""
    return any(name.partition(".")[0] in sys.modules for name in os.listdir(folder))


def main() -> None:
    clone_call, preloaded = int(sys.argv[1]), sys.argv[2]
    del sys.argv[:3]
    for name in filter(None, preloaded.split(",")):
        __import__(name)
    script = sys.argv[0]
    sys.path[0] = os.path.dirname(script)
    if shadows_a_module(sys.path[0]):
        sys.exit("this program must start cold")
    with open(script, "rb") as source:
        code = compile(source.read(), script, "exec", dont_inherit=True)
    session = serve(clone_call)
    if session is None:
        run(code)
    else:
        run_in_place(code, session)


main()
