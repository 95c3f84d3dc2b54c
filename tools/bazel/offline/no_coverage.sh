#!/bin/sh
echo "coverage tools are not part of this build" >&2
exit 1
