"""The password database, which has one user."""

import os
from collections import namedtuple

struct_passwd = namedtuple(
    "struct_passwd", "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell"
)
_USER = struct_passwd("user", "x", os.getuid(), os.getgid(), "", "/home/user", "/bin/bash")


def getpwall():
    return [_USER]


def getpwuid(uid):
    if uid != _USER.pw_uid:
        raise KeyError(f"getpwuid(): uid not found: {uid}")
    return _USER


def getpwnam(name):
    if name != _USER.pw_name:
        raise KeyError(f"getpwnam(): name not found: {name!r}")
    return _USER
