"""Why the bridge leaves a file untouched."""


class BridgeError(Exception):
    """Says where, the cause and the remedy. The file is as it was."""


class Unsuitable(BridgeError):
    """Nothing is broken, but the block would do harm in this project. The skills should travel another way."""


class TooLong(Unsuitable):
    """With the block, the file would have too many lines."""
