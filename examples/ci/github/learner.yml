# For a learner's repository, as .github/workflows/grade.yml: feedback on every push.
# A learner can edit this file, so grades that count come from class.yml.
#
# Set the variable LABCTL_REPOSITORY to your copy of labctl, as owner/name. If that copy is private,
# put a token that can read its contents, and nothing else, in the secret LABCTL_TOKEN.
# Set the variable ASSIGNMENT to what stands before the login in the repositories' names: week-3 for week-3-ada.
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
          token: ${{ secrets.LABCTL_TOKEN || github.token }}
          path: labctl
          persist-credentials: false
      # The id is the login in the repository's name, as when the class is graded, whoever has pushed.
      - id: learner
        env:
          ASSIGNMENT: ${{ vars.ASSIGNMENT }}
        run: |
          name=${GITHUB_REPOSITORY#*/}
          login=${name#"$ASSIGNMENT"-}
          if [ "$login" = "$name" ]; then login=$GITHUB_ACTOR; fi
          echo "id=$login" >> "$GITHUB_OUTPUT"
      - uses: ./labctl/.github/actions/grade
        with:
          lab: labctl/examples/web-config # or a course, or a built-in lab's name
          submissions: work
          learner: ${{ steps.learner.outputs.id }}
