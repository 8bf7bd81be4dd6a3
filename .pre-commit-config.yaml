default_install_hook_types:
  [pre-commit, pre-merge-commit, post-commit, post-checkout, post-merge, post-rewrite]
repos:
  # This repository's own hooks. `pre-commit autoupdate --bleeding-edge` moves them to HEAD.
  - repo: .
    rev: 9527d5b06cdf51e3e7f642a6dbfe8ac0a48305bd
    hooks:
      - id: freshgraph-sync
      - id: freshgraph-broken
