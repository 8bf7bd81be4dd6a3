#!/bin/sh
# Made by `freshgraph init`: runs freshgraph, then the hook that git would have run without it.
name=${0##*/}
[ ! -f "${0%/*}/../run.sh" ] || /bin/sh "${0%/*}/../run.sh" "$name" "$@" || exit 1

# Looked up each time, so that a later change of core.hooksPath takes effect.
folder=${0%/*}/../../../hooks
folders=$(git config --path --get-all core.hooksPath)
set -f
IFS='
'
for named in $folders; do
	case $named in
	*/freshgraph/hooks/relay) ;;
	*) folder=$named ;;
	esac
done
[ ! -x "$folder/$name" ] || exec "$folder/$name" "$@"
