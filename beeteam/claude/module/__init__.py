"""The Python side of the module driver. module/protocol.ts lists the messages."""
