import socket


def reserve(host):
    """Return a socket that holds a port, on which a server can listen, stop and listen again.

    Until it is closed, the port goes to no other test, and without a server it refuses connections.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((host, 0))
    return holder
