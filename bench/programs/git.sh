#!/bin/sh
# Rebuilds a large file from a packed delta, and compares it with its earlier version.
exec git -C repository diff --stat HEAD~ HEAD
