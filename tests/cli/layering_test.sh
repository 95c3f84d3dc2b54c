#!/bin/sh
# Visibility keeps the engines out of the deps of cli/, but Bazel lets a file include the headers of
# its deps' deps.
grep -nE '#include "(hazards|sim|opt|verify)/' cli/*
[ $? -eq 1 ]
