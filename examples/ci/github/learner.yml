# For a learner's repository, as .github/workflows/grade.yml: feedback on every push.
# A learner can edit this file, so grades that count come from class.yml.
#
# Set the variable LABCTL_REPOSITORY to your copy of labctl, as owner/name.
name: Grade
on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          path: work
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.LABCTL_REPOSITORY }}
          path: labctl
          persist-credentials: false
      - uses: ./labctl/.github/actions/grade
        with:
          lab: labctl/examples/web-config # or a built-in lab's name
          submissions: work
          learner: ${{ github.actor }}
