"""Strings that are part of the public protocol."""

PREFIX = "bee-"
LEAD = "team-lead"
PROBE_PREFIX = "bee-skill-probe-"
PROBE_STEP = "probe"
PROBE_FRAGMENT = "Locate the section heading that starts with 'TDD is mandatory'"
BASELINE = "The suite, before any change"
