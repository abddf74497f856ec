name: Grade with labctl
description: Grades submissions against a lab, or merges the results of shards, with a job summary and annotations.

inputs:
  lab:
    description: A built-in lab's name, or the folder of the instructor's copy of a lab.
  submissions:
    description: Folders or archives, one to a line. A line may be a pattern, such as class/*.
    default: .
  merge:
    description: Files of results to merge instead of grading, one to a line. A line may be a pattern.
  shard:
    description: I/N, to grade the Ith of N parts of the submissions.
  learner:
    description: The id from which a lab's per-learner values are drawn. The submission's name by default.
  runtime:
    description: auto, sandbox or docker.
    default: auto
  engine:
    description: builtin or real.
    default: builtin
  jobs:
    description: How many submissions to grade at a time. The number of processors by default.
  results:
    description: Where to write the results as JSON lines. A file in the runner's temporary folder by default.
  fail-on:
    description: With "failed" wrong work fails the step. With "error" only what could not be graded does.
    default: failed

outputs:
  status:
    description: passed, failed or error; the worst among the submissions.
    value: ${{ steps.grade.outputs.status }}
  results:
    description: The path of the results.
    value: ${{ steps.grade.outputs.results }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: echo "path=$(cd "$GITHUB_ACTION_PATH/../../.." && pwd)" >> "$GITHUB_OUTPUT"
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ steps.source.outputs.path }}/go.mod
        cache-dependency-path: ${{ steps.source.outputs.path }}/go.sum
    - name: Build labctl
      shell: bash
      working-directory: ${{ steps.source.outputs.path }}
      run: |
        CGO_ENABLED=0 go build -o "$RUNNER_TEMP/labctl-bin/labctl" ./cmd/labctl
        echo "$RUNNER_TEMP/labctl-bin" >> "$GITHUB_PATH"
    - id: images
      if: inputs.lab != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/images.sh" >> "$GITHUB_OUTPUT"
      env:
        INPUT_LAB: ${{ inputs.lab }}
        SOURCE: ${{ steps.source.outputs.path }}
    - id: cached
      if: inputs.lab != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.images.outputs.path }}
        key: ${{ steps.images.outputs.key }}
    # Inputs reach the script as variables, so that none is ever read as shell.
    - id: grade
      name: Grade
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/grade.sh"
      env:
        INPUT_LAB: ${{ inputs.lab }}
        INPUT_SUBMISSIONS: ${{ inputs.submissions }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_LEARNER: ${{ inputs.learner }}
        INPUT_RUNTIME: ${{ inputs.runtime }}
        INPUT_ENGINE: ${{ inputs.engine }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
    # Wrong work fails the step, and its images are worth keeping all the same.
    - id: prepared
      if: "!cancelled() && inputs.lab != '' && steps.cached.outputs.cache-hit != 'true'"
      shell: bash
      run: if [[ -d $IMAGES && $STATUS =~ ^(passed|failed)$ ]]; then echo "new=true" >> "$GITHUB_OUTPUT"; fi
      env:
        IMAGES: ${{ steps.images.outputs.path }}
        STATUS: ${{ steps.grade.outputs.status }}
    - if: "!cancelled() && steps.prepared.outputs.new == 'true'"
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.images.outputs.path }}
        key: ${{ steps.images.outputs.key }}
