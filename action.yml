name: freshgraph
description: Report what a pull request changes, breaks and affects, and which tests to run.
branding:
  icon: share-2
  color: green

inputs:
  fail-on:
    description: "Gates that fail the step: any of `broken`, `suspect`, `public-api` and `cycle`."
    default: ""
  check:
    description: "Tracked files that have to be current: `graph`, `hints`, or both."
    default: ""
  comment:
    description: Keep one comment on the pull request.
    default: "true"
  shards:
    description: The most jobs that the `matrix` output deals the selected tests to.
    default: "1"
  share:
    description: "On the default branch, push the snapshot for `freshgraph share pull`."
    default: "false"
  working-directory:
    description: The folder that holds the checkout.
    default: .
  artifact:
    description: The name of the artifact with the HTML and JSON reports. Empty uploads none.
    default: freshgraph-report
  name:
    description: Tells several uses in one run apart. Each name gets its own comment, artifact and cache.
    default: ""
  token:
    description: The token for the comment, and for fetching what the checkout lacks.
    default: ${{ github.token }}

outputs:
  any-affected:
    description: "`true` unless only comments or documents changed."
    value: ${{ steps.ci.outputs.any-affected }}
  changed-count:
    description: How many symbols changed.
    value: ${{ steps.ci.outputs.changed-count }}
  broken-count:
    description: How many breaks are certain.
    value: ${{ steps.ci.outputs.broken-count }}
  suspect-count:
    description: How many more are probable.
    value: ${{ steps.ci.outputs.suspect-count }}
  affected-count:
    description: How many symbols depend on the change.
    value: ${{ steps.ci.outputs.affected-count }}
  test-count:
    description: How many test files are selected.
    value: ${{ steps.ci.outputs.test-count }}
  all-tests:
    description: "`true` when the change could not be narrowed and every test is selected."
    value: ${{ steps.ci.outputs.all-tests }}
  tests:
    description: The selected test files as a JSON array, likeliest first.
    value: ${{ steps.ci.outputs.tests }}
  matrix:
    description: A job matrix whose entries have a `shard` number and its `tests`.
    value: ${{ steps.ci.outputs.matrix }}
  packages:
    description: The repository's packages that the change reaches, as a JSON array of `name` and `path`.
    value: ${{ steps.ci.outputs.packages }}
  report-json:
    description: The path of the JSON report.
    value: ${{ steps.ci.outputs.report-json }}
  report-html:
    description: The path of the HTML report.
    value: ${{ steps.ci.outputs.report-html }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install freshgraph
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        NAME: ${{ inputs.name }}
        ARTIFACT: ${{ inputs.artifact }}
      run: |
        # A container or self-hosted runner moves this Python from where it expects its library.
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I "$GITHUB_ACTION_PATH/src/freshgraph/github/install.py"

    - id: cache
      name: Restore the store
      if: github.event_name != 'workflow_run' && steps.install.outputs.new-store == 'true'
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.store }}
        key: ${{ steps.install.outputs.cache-key }}${{ github.sha }}
        restore-keys: ${{ steps.install.outputs.cache-key }}

    - name: Download the report
      if: github.event.workflow_run.event == 'pull_request'
      continue-on-error: true # a run that was cancelled has none
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        name: ${{ steps.install.outputs.artifact }}
        path: ${{ steps.install.outputs.reports }}
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}

    - id: ci
      name: Report
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        FRESHGRAPH_STORE: ${{ steps.install.outputs.store }}
        PYTHONPATH: "" # a job's own would put the repository's code before ours
        PYTHON: ${{ steps.python.outputs.python-path }}
        PROGRAM: ${{ steps.install.outputs.program }}
        REPORTS: ${{ steps.install.outputs.reports }}
        FOLDER: ${{ inputs.working-directory }}
        FAIL_ON: ${{ inputs.fail-on }}
        CHECK: ${{ inputs.check }}
        COMMENT: ${{ inputs.comment }}
        SHARDS: ${{ inputs.shards }}
        SHARE: ${{ inputs.share }}
        NAME: ${{ inputs.name }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PROGRAM" ci -C "$FOLDER" --reports="$REPORTS" --fail-on="$FAIL_ON" --check="$CHECK" \
          --comment="$COMMENT" --shards="$SHARDS" --share="$SHARE" --name="$NAME"

    - name: Save the store
      if: >-
        !cancelled() && steps.ci.outputs.seeded == 'true' &&
        steps.install.outputs.new-store == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.install.outputs.store }}
        key: ${{ steps.install.outputs.cache-key }}${{ github.sha }}

    - name: Upload the report
      if: ${{ !cancelled() && inputs.artifact != '' && steps.ci.outputs.report-json != '' }}
      continue-on-error: true # GitHub Enterprise Server does not take this version's artifacts
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ steps.install.outputs.artifact }}
        path: ${{ steps.install.outputs.reports }}
        overwrite: true
