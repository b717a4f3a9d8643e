"""Lets `multiprocessing` be imported, as many packages do without using it."""

import _sandlark

flags = {}


class SemLock:
    SEM_VALUE_MAX = 2**31 - 1

    def __init__(self, *args, **kwargs):
        raise OSError(_sandlark.unavailable("multiprocessing"))


def sem_unlink(name):
    raise OSError(_sandlark.unavailable("multiprocessing"))
