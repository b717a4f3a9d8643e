"""`select.epoll`, made of `poll`. It is triggered by level, and has no descriptor of its own."""

import errno
import os
import select

from _sandlark import call, unavailable

EPOLLIN, EPOLLPRI, EPOLLOUT, EPOLLERR, EPOLLHUP = 1, 2, 4, 8, 16
EPOLLRDHUP, EPOLLONESHOT, EPOLLET = 2**13, 2**30, 2**31
EPOLL_CLOEXEC = 2**19


def _error(number):
    return OSError(number, os.strerror(number))


class epoll:
    def __init__(self, sizehint=-1, flags=0):
        # The events for each descriptor, paired with the open file that it stood for.
        self._wanted = {}
        self.closed = False

    def close(self):
        self.closed = True

    def __enter__(self):
        self._require_open()
        return self

    def __exit__(self, *exception):
        self.close()

    def fileno(self):
        raise OSError(unavailable("The descriptor of an epoll"))

    def register(self, fd, eventmask=EPOLLIN | EPOLLPRI | EPOLLOUT):
        key = self._key_of(fd)
        if key in self._wanted:
            raise _error(errno.EEXIST)
        self._set(key, eventmask)

    def modify(self, fd, eventmask):
        self._set(self._registered(fd), eventmask)

    def unregister(self, fd):
        del self._wanted[self._registered(fd)]

    def poll(self, timeout=None, maxevents=-1):
        self._require_open()
        if maxevents < 1 and maxevents != -1:
            raise ValueError(f"maxevents must be greater than 0, got {maxevents}")
        poller, keys = select.poll(), {}
        for key, events in list(self._wanted.items()):
            if call("openFileId", key[0]) != key[1]:
                del self._wanted[key]
            elif events:
                poller.register(key[0], events & (EPOLLIN | EPOLLOUT))
                keys[key[0]] = key
        found = poller.poll(None if timeout is None or timeout < 0 else timeout * 1000)
        found = [(fd, events) for fd, events in found if not events & select.POLLNVAL]
        found = found if maxevents == -1 else found[:maxevents]
        for fd, _ in found:
            # It goes to the end, so that `maxevents` starves no other.
            if events := self._wanted.pop(keys[fd], 0):
                self._wanted[keys[fd]] = 0 if events & EPOLLONESHOT else events
        return found

    def _require_open(self):
        if self.closed:
            raise ValueError("I/O operation on closed epoll object")

    def _key_of(self, fd):
        self._require_open()
        fd = fd if isinstance(fd, int) else fd.fileno()
        if file := call("openFileId", fd):
            return fd, file
        raise _error(errno.EBADF)

    def _registered(self, fd):
        key = self._key_of(fd)
        if key not in self._wanted:
            raise _error(errno.ENOENT)
        return key

    def _set(self, key, events):
        if events & EPOLLET:
            raise OSError(unavailable("EPOLLET"))
        self._wanted[key] = events
