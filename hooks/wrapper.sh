#!/bin/sh
# Made by `freshgraph init`. Your hook is in ../hooks.before-freshgraph, and still runs.
[ ! -f "${0%/*}/../freshgraph/hooks/run.sh" ] || /bin/sh "${0%/*}/../freshgraph/hooks/run.sh" "${0##*/}" "$@" || exit 1 # added by freshgraph
name=${0##*/}
theirs=${0%/*}/../hooks.before-freshgraph/${name%.legacy}
[ ! -x "$theirs" ] || "$theirs" "$@" || exit
