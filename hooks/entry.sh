#!/bin/sh
# Made by `freshgraph init`. Lines that you add here survive `freshgraph uninstall`.
[ ! -f "${0%/*}/../freshgraph/hooks/run.sh" ] || /bin/sh "${0%/*}/../freshgraph/hooks/run.sh" "${0##*/}" "$@" || exit 1 # added by freshgraph
