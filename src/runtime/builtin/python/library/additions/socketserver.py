def _serve_in_turn(self, request, client_address):
    """Without threads, a threading server answers one connection after another."""
    self.process_request_thread(request, client_address)


ThreadingMixIn.process_request = _serve_in_turn
