"""The one place that runs a check, a suite, a gate or a set-up command."""
