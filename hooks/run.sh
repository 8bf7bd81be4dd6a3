#!/bin/sh
# freshgraph's work in a git hook (format 1). Usage: run.sh HOOK [git's arguments]
# It needs nothing on PATH, reads no input, and fails only to stop a commit at the user's wish.

hook=${1%.legacy} # pre-commit renames the hooks that it finds
[ "${FRESHGRAPH_HOOKS-}" != 0 ] || exit 0
case $hook in
post-checkout) [ "${4-}" != 0 ] || exit 0 ;;    # only files changed, not HEAD
post-rewrite) [ "${2-}" != amend ] || exit 0 ;; # post-commit has just run
pre-commit | post-commit | post-merge | post-applypatch) ;;
*) exit 0 ;;
esac

PATH=${PATH:+$PATH:}/usr/bin:/bin
git_dir=$(git rev-parse --git-dir) || exit 0
state=$git_dir/freshgraph/state

# A rebase fires hooks for every commit, and post-rewrite once at its end.
rebasing() {
	[ -d "$git_dir/rebase-merge" ] && [ "$hook" != post-rewrite ]
}

# The project's own Python settings are not meant for our environment.
unset PYTHONHOME PYTHONINSPECT
export PYTHONPATH
{
	IFS= read -r python
	IFS= read -r package
	IFS= read -r PYTHONPATH
} 2>/dev/null <"${0%/*}/environment"

if [ ! -x "$python" ] || [ ! -f "$package" ]; then
	[ "$hook" = pre-commit ] || rebasing ||
		printf '%s\n' "freshgraph: no longer installed at $python, so the graph was not refreshed. Install it and run \`freshgraph init\`, or delete ${0%/*} to silence this." >&2
	exit 0
fi

if [ "$hook" = pre-commit ]; then
	# A commit that only adds files takes nothing away, and is spared the start of Python.
	git diff-index --cached --quiet --diff-filter=a HEAD -- 2>/dev/null
	[ $? -eq 1 ] || exit 0
	"$python" -P -m freshgraph hook pre-commit </dev/null
	# Python ends with 1 when it cannot even start, so a finding has a code of its own.
	[ $? -ne 10 ]
	exit
fi

if [ "$hook" = post-commit ] && ! rebasing; then
	IFS= read -r failure 2>/dev/null <"$state/failure" &&
		printf 'freshgraph: the last refresh failed. %s\n' "$failure" >&2
fi

asked=
[ ! -f "$state/request" ] || asked=yes
if ! { [ -d "$state" ] || mkdir -p "$state" && echo HEAD >"$state/request"; } 2>/dev/null; then
	printf '%s\n' "freshgraph: cannot write in $state, so the graph was not refreshed. Run \`freshgraph sync\` to see why." >&2
	exit 0
fi
# The worker for the earlier request is still on its way.
[ "$asked" ] && [ "$hook" = post-commit ] && rebasing && exit 0

trap '' HUP
"$python" -P -m freshgraph.cli.worker </dev/null >/dev/null 2>&1 &
exit 0
