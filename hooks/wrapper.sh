#!/bin/sh
# Made by `freshgraph init`. Your hook is in ../hooks.before-freshgraph, and still runs.
freshgraph_hook=$(git rev-parse --git-common-dir || :)/freshgraph/hooks/run.sh; [ ! -f "$freshgraph_hook" ] || /bin/sh "$freshgraph_hook" "$0" "$@" || exit 1 # added by freshgraph
name=${0##*[/\\]}
theirs=${0%[/\\]*}/../hooks.before-freshgraph/${name%.legacy}
[ ! -x "$theirs" ] || "$theirs" "$@" || exit
