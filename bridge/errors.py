"""Why the bridge leaves a file untouched."""


class BridgeError(Exception):
    """Says where, the cause and the remedy. The file is as it was."""


class TooLong(BridgeError):
    """With the block, the file would have too many lines."""
