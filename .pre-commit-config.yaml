default_install_hook_types:
  [pre-commit, pre-merge-commit, post-commit, post-checkout, post-merge, post-rewrite]
repos:
  # This repository's own hooks. `pre-commit autoupdate --bleeding-edge` moves them to HEAD.
  - repo: .
    rev: 7030e5dd03ba5b35c21e1cd975e49d0d3f506558
    hooks:
      - id: freshgraph-sync
      - id: freshgraph-broken
