# For the instructor's private repository, as .github/workflows/grade.yml. It expects a course, or one lab, in
# course/, a folder or archive for each learner (or an LMS's download) in class/, and the gradebook's export in roster.csv.
#
# Set the variable LABCTL_REPOSITORY to your copy of labctl, as owner/name. If that copy is private,
# put a token that can read its contents, and nothing else, in the secret LABCTL_TOKEN.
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
          token: ${{ secrets.LABCTL_TOKEN || github.token }}
          path: labctl
          persist-credentials: false
      - uses: ./labctl/.github/actions/grade
        with:
          lab: ./course
          submissions: class/*
          roster: roster.csv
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
          token: ${{ secrets.LABCTL_TOKEN || github.token }}
          path: labctl
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
      - uses: ./labctl/.github/actions/grade
        with:
          merge: shard-*.jsonl
          roster: roster.csv
          results: grades/results.jsonl
          fail-on: error
      # Status 1 says that someone's work is wrong, and 3 has failed the step above. Both write the report.
      - name: Write the class report, the feedback and the gradebook
        if: ${{ !cancelled() }}
        run: |
          labctl report grades/results.jsonl --roster roster.csv --output grades/report.html --feedback grades/feedback || [ $? != 2 ]
          labctl report grades/results.jsonl --format canvas --roster roster.csv --output grades/canvas.csv || [ $? != 2 ]
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: grades
          path: grades/
          overwrite: true
