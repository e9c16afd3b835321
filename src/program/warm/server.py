"""A fork server for CPython. Its arguments: clone's number, modules to load, the script."""

import _socket  # The `socket` module above it would double the size of every fork.
import atexit
import ctypes
import gc
import os
import resource
import sys
from types import CodeType, ModuleType

SUPERVISOR = 3
CLONE_PARENT = 0x8000
SIGCHLD = 17
ANY_CORE = -1


def serve(clone_call: int) -> None:
    """Returns in each copy, with that run's streams, arguments and limit in place."""
    runtime = ctypes.PyDLL(None)
    syscall, before = runtime.syscall, runtime.PyOS_BeforeFork
    in_child, in_parent = runtime.PyOS_AfterFork_Child, runtime.PyOS_AfterFork_Parent
    arguments = [ctypes.c_long(n) for n in (clone_call, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0)]
    supervisor = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET, 0, SUPERVISOR)
    all_cores, core = os.sched_getaffinity(0), ANY_CORE
    # Otherwise a collection in a copy would touch, and so copy, every page of the server's.
    gc.freeze()
    supervisor.send(b"!")
    while True:
        message, attached, _, _ = supervisor.recvmsg(4096, 64)
        if not attached:
            os._exit(0)
        streams = memoryview(attached[0][2]).cast("i").tolist()
        wanted = int.from_bytes(message[8:16], sys.byteorder, signed=True)
        if wanted != core:
            core = wanted
            os.sched_setaffinity(0, all_cores if core == ANY_CORE else {core})
        before()
        copy = syscall(*arguments)
        if copy < 0:
            os._exit(1)
        if copy == 0:
            break
        in_parent()
        for stream in streams:
            os.close(stream)
    in_child()
    supervisor.send(os.getpid().to_bytes(4, sys.byteorder))
    supervisor.close()
    os.sched_setaffinity(0, all_cores)
    sys.argv[1:] = map(os.fsdecode, message[16:].split(b"\0")[:-1])
    limit = int.from_bytes(message[:8], sys.byteorder)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)


def run(code: CodeType, module: ModuleType) -> int:
    """Runs the script, and returns the exit status that the interpreter would give."""
    try:
        exec(code, vars(module))  # noqa: S102
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return request.code or 0
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:  # noqa: BLE001
        sys.excepthook(type(error), error, error.__traceback__)
        return 1
    return 0


def flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        if stream is not None and not getattr(stream, "closed", False):
            stream.flush()


def finish(module: ModuleType) -> None:
    """The part of the interpreter's slow shutdown that a script's output can depend on."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    flush()
    # Files that the script left open are flushed as they are freed.
    vars(module).clear()
    gc.collect()
    flush()


def main() -> None:
    clone_call, preloaded = int(sys.argv[1]), sys.argv[2]
    del sys.argv[:3]
    for name in filter(None, preloaded.split(",")):
        __import__(name)
    script = sys.argv[0]
    sys.path[0] = os.path.dirname(script)
    with open(script, "rb") as source:
        code = compile(source.read(), script, "exec", dont_inherit=True)
    module = ModuleType("__main__")
    vars(module).update(__file__=script, __builtins__=sys.modules["builtins"])
    sys.modules["__server__"], sys.modules["__main__"] = sys.modules["__main__"], module
    serve(clone_call)
    status = run(code, module)
    finish(module)
    os._exit(status & 0xFF)


main()
