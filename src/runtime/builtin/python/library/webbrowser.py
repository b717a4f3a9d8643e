"""A process has no browser to open, as on a server."""


class Error(Exception):
    pass


def get(using=None):
    raise Error("could not locate runnable browser")


def open(url, new=0, autoraise=True):
    return False


open_new = open_new_tab = open
