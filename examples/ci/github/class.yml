# For the instructor's private repository, as .github/workflows/grade.yml. It expects the lab in lab/,
# a folder or archive for each learner in class/, and the gradebook's export in roster.csv.
#
# Set the variable LABCTL_REPOSITORY to your copy of labctl, as owner/name.
name: Grade the class
on: workflow_dispatch

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.LABCTL_REPOSITORY }}
          path: labctl
          persist-credentials: false
      - uses: ./labctl/.github/actions/grade
        with:
          lab: ./lab
          submissions: class/*
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          results: shard-${{ matrix.shard }}.jsonl
          fail-on: error
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.jsonl
          overwrite: true

  report:
    needs: grade
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.LABCTL_REPOSITORY }}
          path: labctl
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
      - uses: ./labctl/.github/actions/grade
        with:
          merge: shard-*.jsonl
          results: grades/results.jsonl
          fail-on: error
      # Status 1 says that someone's work is wrong, and 3 has failed the step above. Both write the report.
      - name: Write the class report and the gradebook
        if: ${{ !cancelled() }}
        run: |
          labctl report grades/results.jsonl --output grades/report.html || [ $? != 2 ]
          labctl report grades/results.jsonl --format canvas --roster roster.csv --output grades/canvas.csv || [ $? != 2 ]
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: grades
          path: grades/
          overwrite: true
