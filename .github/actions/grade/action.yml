name: Grade with labctl
description: Grades submissions against a lab or a course, or merges the results of shards, with a job summary and annotations.

inputs:
  lab:
    description: A built-in lab's or course's name, or the folder of the instructor's copy of a lab or a course.
  submissions:
    description: Folders, archives or an LMS's download, one to a line. A line may be a pattern, such as class/*.
    default: .
  merge:
    description: Files of results to merge instead of grading, one to a line. A line may be a pattern.
  shard:
    description: I/N, to grade the Ith of N parts of the submissions.
  learner:
    description: The id from which a lab's per-learner values are drawn. By default the roster's login, or the submission's name.
  roster:
    description: A CSV file of the learners, such as the gradebook's export, which gives each their id.
  use-started-id:
    description: The learners (with commas between them, or all) whose work is graded with the other id that it was started under.
  use-own-id:
    description: The learners (with commas between them, or all) whose scores stand, though their work was started under another id.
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
        go-version: 1.26.x
        check-latest: true
        cache-dependency-path: ${{ steps.source.outputs.path }}/go.sum
    - name: Build labctl
      shell: bash
      working-directory: ${{ steps.source.outputs.path }}
      run: |
        CGO_ENABLED=0 go build -o "$RUNNER_TEMP/labctl-bin/labctl" ./cmd/labctl
        echo "$RUNNER_TEMP/labctl-bin" >> "$GITHUB_PATH"
    - name: Allow the sandbox
      if: inputs.lab != '' && inputs.runtime != 'docker' && runner.os == 'Linux'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/sandbox.sh"
    # Inputs reach the scripts as variables, so that none is ever read as shell.
    - id: cache
      if: inputs.lab != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/cache-key.sh"
      env:
        INPUT_LAB: ${{ inputs.lab }}
        INPUT_ENGINE: ${{ inputs.engine }}
    - id: restore
      if: inputs.lab != ''
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.cache.outputs.key }}
        path: ${{ steps.cache.outputs.path }}
    # If this fails, grading meets the same fault, and reports it for each learner.
    - id: prepare
      name: Prepare images and packages
      if: inputs.lab != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: |
        if labctl prepare --runtime "$INPUT_RUNTIME" --engine "$INPUT_ENGINE" -- "$INPUT_LAB" && [[ -d $LABCTL_CACHE/images ]]; then
          echo "fetched=true" >> "$GITHUB_OUTPUT"
        fi
      env:
        INPUT_LAB: ${{ inputs.lab }}
        INPUT_RUNTIME: ${{ inputs.runtime }}
        INPUT_ENGINE: ${{ inputs.engine }}
    # Saved now, since wrong work may fail the job, and a failed job saves no cache at its end.
    - if: steps.prepare.outputs.fetched == 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.cache.outputs.key }}
        path: ${{ steps.cache.outputs.path }}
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
        INPUT_ROSTER: ${{ inputs.roster }}
        INPUT_USE_STARTED_ID: ${{ inputs.use-started-id }}
        INPUT_USE_OWN_ID: ${{ inputs.use-own-id }}
        INPUT_RUNTIME: ${{ inputs.runtime }}
        INPUT_ENGINE: ${{ inputs.engine }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
