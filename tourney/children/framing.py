"""The bytes that a parent, a child and the server agree on."""

import struct

SIZE = struct.Struct("<I")  # Stands before each message.
NUMBER = struct.Struct("<q")  # A process id or an exit status. A negative id is an errno.
COMPILING, COMPILED = b"<", b">"  # A child's messages while Numba compiles for it.


def framed(message: bytes) -> bytes:
    return SIZE.pack(len(message)) + message
