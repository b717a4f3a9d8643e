def pbkdf2_hmac(hash_name, password, salt, iterations, dklen=None):
    """RFC 8018's PBKDF2, which elsewhere comes from OpenSSL. Web frameworks hash passwords with it."""
    import hmac

    size = new(hash_name).digest_size
    dklen = size if dklen is None else dklen
    if iterations < 1 or dklen < 1:
        raise ValueError("the iterations and the key length must be greater than 0")
    password, key = bytes(memoryview(password)), b""
    while len(key) < dklen:
        step, block = bytes(memoryview(salt)) + (len(key) // size + 1).to_bytes(4), 0
        for _ in range(iterations):
            step = hmac.digest(password, step, hash_name)
            block ^= int.from_bytes(step)
        key += block.to_bytes(size)
    return key[:dklen]
