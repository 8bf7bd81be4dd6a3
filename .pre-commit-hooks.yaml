- id: freshgraph-sync
  name: freshgraph sync
  description: Refresh the code graph in the background whenever HEAD moves.
  entry: freshgraph hook sync
  language: python
  stages: [post-commit, post-checkout, post-merge, post-rewrite]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: freshgraph-broken
  name: freshgraph broken references
  description: Stop a commit that removes or renames something that is still used.
  entry: freshgraph hook broken
  language: python
  stages: [pre-commit, pre-merge-commit]
  # A commit that only deletes files has no file to pass.
  always_run: true
  pass_filenames: false
  # Without this, what could not be checked stays hidden.
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: freshgraph-tracked
  name: freshgraph tracked files
  description: Bring a committed graph.json and committed hint files up to date with the index.
  entry: freshgraph hook tracked
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
