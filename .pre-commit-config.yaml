default_install_hook_types:
  [pre-commit, pre-merge-commit, post-commit, post-checkout, post-merge, post-rewrite]
repos:
  # This repository's own hooks. `pre-commit autoupdate --bleeding-edge` moves them to HEAD.
  - repo: .
    rev: f5651b9bdfa1b0ba59dde55671f49a12c2020a76
    hooks:
      - id: freshgraph-sync
      - id: freshgraph-broken
