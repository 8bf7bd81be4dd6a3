default_install_hook_types:
  [pre-commit, pre-merge-commit, post-commit, post-checkout, post-merge, post-rewrite]
repos:
  # This repository's own hooks. `pre-commit autoupdate --bleeding-edge` moves them to HEAD.
  - repo: .
    rev: 98a389f2d600d293fd211da3e8b2ff439203e4bf
    hooks:
      - id: freshgraph-sync
      - id: freshgraph-broken
