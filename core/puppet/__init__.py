"""Puppet: from a few trackers to a whole pose."""
