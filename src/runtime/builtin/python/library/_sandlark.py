"""Gives the interpreter what its C library lacks. Every process imports this before its program."""

import _signal
import _thread
import posix
import select
import sys
import time

# Programs take the branches that they take on their authors' machines, and fail loudly where those
# need what is not here. As "emscripten" they would skip tests, and reach for a JavaScript bridge.
sys.platform = "linux"

_FAILED = 2**30
_USER_ID = 1000
_system = posix.system
_set_handler = _signal.signal


def unavailable(what):
    """The verdict on a check knows this sentence, and does not blame the code."""
    return f"{what} is not available in Sandlark's built-in runtime."


def _json(value):
    """The json module takes longer to import than the interpreter takes to start."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError("embedded null byte")
        escaped = (c if c >= " " and c not in '"\\' else f"\\u{ord(c):04x}" for c in value)
        return f'"{"".join(escaped)}"'
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(k)}:{_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(_json, value)) + "]"
    return repr(int(value))


def call(*request):
    """Makes one of the calls of process/processes.ts."""
    while True:
        answer = _system(_json(request))
        if answer < _FAILED:
            return answer
        error = OSError(answer - _FAILED, posix.strerror(answer - _FAILED))
        if not isinstance(error, InterruptedError):
            raise error
        # This runs the signal's handler, as every call that fails with EINTR does.
        _signal.pthread_sigmask(_signal.SIG_BLOCK, ())


def _bytes(path):
    path = posix.fspath(path)
    return path if isinstance(path, bytes) else path.encode(errors="surrogateescape")


def _epoll_attribute(name):
    """Few programs use it, so it is imported when it is first asked for."""
    if not name.lower().startswith("epoll"):
        raise AttributeError(f"module 'select' has no attribute {name!r}")
    import _sandlark_epoll

    return getattr(_sandlark_epoll, name)


class _Unix:
    """Its bound methods replace functions written in C. Like those, they do not bind again in a class."""

    def getpid(self):
        return _PID

    def getppid(self):
        return call("getppid")

    def geteuid(self):
        return _USER_ID

    getgid = getegid = geteuid

    def kill(self, pid, signal):
        if pid == _PID and signal and callable(_signal.getsignal(signal)):
            _signal.raise_signal(signal)
        else:
            call("kill", pid, signal)

    def killpg(self, group, signal):
        self.kill(group, signal)

    def waitpid(self, pid, options):
        try:
            return pid, call("wait", pid, not options & posix.WNOHANG)
        except BlockingIOError:
            return 0, 0

    def pidfd_open(self, pid, flags=0):
        return call("watch", pid)

    def system(self, command):
        return self._run(_bytes(command), _environment())

    def execv(self, path, args):
        self.execve(path, args, _environment())

    def execve(self, path, args, env):
        posix.stat(path)
        command = [_bytes(word) for word in (path, *args[1:])]
        code = posix.waitstatus_to_exitcode(self._run(command, dict(env)))
        posix._exit(code if code >= 0 else 128 - code)

    def fork(self):
        raise OSError(unavailable("os.fork"))

    def sleep(self, seconds):
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        end = _monotonic() + seconds
        while (left := end - _monotonic()) > 0:
            call("sleep", min(left * 1000 + 1, 2**30))

    def signal(self, number, handler):
        before = _set_handler(number, handler)
        call("trap", number, handler != _signal.SIG_DFL)
        return before

    def alarm(self, seconds):
        return -(-call("alarm", seconds * 1000) // 1000)

    def setitimer(self, which, seconds, interval=0):
        if which != _signal.ITIMER_REAL or interval:
            raise OSError(unavailable("A repeating or processor timer"))
        return call("alarm", -(-seconds * 1000 // 1)) / 1000, 0.0

    def start_thread(self, *args, **kwargs):
        raise RuntimeError(f"can't start new thread: {unavailable('threading')}")

    def _run(self, command, env):
        return call("wait", call("spawn", command, posix.getcwd(), env, (0, 1, 2)), True)


def _environment():
    import os

    return dict(os.environb)


def _install():
    unix = _Unix()
    names = "getpid getppid geteuid getgid getegid kill killpg waitpid pidfd_open system execv execve fork"
    for module in filter(None, (posix, sys.modules.get("os"))):
        for name in names.split():
            setattr(module, name, getattr(unix, name))
    time.sleep = unix.sleep
    _signal.signal, _signal.alarm, _signal.setitimer = unix.signal, unix.alarm, unix.setitimer
    select.__getattr__ = _epoll_attribute
    _thread.start_new_thread = _thread.start_joinable_thread = unix.start_thread

    # Output shows as it is printed, and Stop loses none of it.
    if sys.stdout and not sys.stdout.seekable():
        sys.stdout.reconfigure(line_buffering=True)
    # The newer prompt needs a terminal that it can program.
    if posix.isatty(0):
        posix.putenv("PYTHON_BASIC_REPL", "1")


_monotonic = time.monotonic
_PID = call("getpid")
_install()
