# Options that this build leaves out. Setting one succeeds, and on this network changes nothing.
SO_REUSEADDR, SO_REUSEPORT = 2, 15
__all__ += ["SO_REUSEADDR", "SO_REUSEPORT"]


def socketpair(family=None, type=SOCK_STREAM, proto=0):
    """Create a pair of connected sockets."""
    import _sandlark

    first, second = divmod(_sandlark.call("socketpair"), 2**15)
    return socket(AF_INET, type, proto, first), socket(AF_INET, type, proto, second)
