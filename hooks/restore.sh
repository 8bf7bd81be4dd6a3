#!/bin/sh
# Made by `freshgraph init`. Puts our line back into scripts that a hook manager has written anew.
#
# It is installed as post-index-change, which the managers leave alone and which git runs ahead of
# the hooks of a commit, merge or switch. It starts no program unless a line is missing.

[ "${FRESHGRAPH_HOOKS-}" != 0 ] || exit 0
PATH=${PATH:+$PATH:}/usr/bin:/bin

for name in pre-commit pre-merge-commit post-commit post-checkout post-merge post-rewrite post-applypatch; do
	script=${0%[/\\]*}/$name
	if [ ! -x "$script" ] || [ -L "$script" ]; then
		continue
	fi
	{
		IFS= read -r first
		IFS= read -r second
		IFS= read -r third
	} <"$script"

	# How husky's and lefthook's scripts go on after the `#!` line, where ours would be.
	# The second pattern is cut short because lefthook claims any file with its name in capitals.
	# shellcheck disable=SC2016
	case $second$third in
	'. "$(dirname "$0")/h"' | 'if [ "$LEFT'????'_VERBOSE"'*) ;;
	*) continue ;;
	esac

	line=$(tail -n 1 "$(git rev-parse --git-common-dir)/freshgraph/hooks/entry.sh") || exit 0
	# Replaced in one step, since git may be running it.
	copy=$script.freshgraph.$$
	cp -p "$script" "$copy" &&
		{ printf '%s\n' "$first" "$line" && tail -n +2 "$script"; } >"$copy" &&
		mv -f "$copy" "$script"
	rm -f "$copy"
done 2>/dev/null
exit 0
