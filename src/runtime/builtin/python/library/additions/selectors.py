# Our epoll is made of poll.
DefaultSelector = PollSelector
