def _fork_exec(
    args, executables, close_fds, kept, cwd, env,
    stdin, _stdin_end, _stdout_end, stdout, _stderr_end, stderr, _error_end, error_pipe,
    restore_signals, new_session, group, gid, gids, uid, umask, before_exec,
):  # fmt: skip
    """Starts a child through the kernel, which hands the shell what it cannot run itself."""
    import _sandlark

    if before_exec or set(kept) - {error_pipe, 0, 1, 2}:
        raise OSError(_sandlark.unavailable("preexec_fn" if before_exec else "pass_fds"))
    os.stat(cwd or ".")
    folder = os.path.abspath(os.fsencode(cwd or "."))
    name = os.fsdecode(args[0])
    paths = (os.path.normpath(os.path.join(folder, path)) for path in executables)
    program = next(filter(os.path.exists, paths), None)
    if not program:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
    if os.path.isdir(program) or not os.access(program, os.X_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), name)

    command = [program, *map(os.fsencode, args[1:])]
    variables = dict(os.environb if env is None else (pair.split(b"=", 1) for pair in env))
    streams = [own if given == -1 else given for own, given in enumerate((stdin, stdout, stderr))]
    return _sandlark.call("spawn", command, folder, variables, streams)


_USE_POSIX_SPAWN = False
