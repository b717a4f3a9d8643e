# No lookup leaves the sandbox, so none needs the thread that it has elsewhere.
async def _getaddrinfo(self, host, port, *, family=0, type=0, proto=0, flags=0):
    return socket.getaddrinfo(host, port, family, type, proto, flags)


BaseEventLoop.getaddrinfo = _getaddrinfo
