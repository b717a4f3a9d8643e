def _refuse_tls(*args, **kwargs):
    """Pyodide's stand-in for this module would go on in plain text."""
    import _sandlark

    raise OSError(_sandlark.unavailable("TLS in Python"))


SSLContext.wrap_socket = SSLContext.wrap_bio = _refuse_tls
