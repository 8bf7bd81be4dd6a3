#!/bin/sh
# Made by `freshgraph init`. Lines that you add here survive `freshgraph uninstall`.
freshgraph_hook=$(git rev-parse --git-common-dir || :)/freshgraph/hooks/run.sh; [ ! -f "$freshgraph_hook" ] || /bin/sh "$freshgraph_hook" "$0" "$@" || exit 1 # added by freshgraph
