#!/usr/bin/env bash
# PrairieLearn's entry point. The question's tests/lab/ is the lab. For a lab with per-learner values,
# add --learner with the id that the learner started it with.
set -euo pipefail
cd "${GRADE_DIR:-/grade}"

# Should labctl not get as far as a report, this stays: no score, and no attempt used.
mkdir -p results
echo '{"gradable":false,"format_errors":["The grader did not finish. Tell your instructor."]}' >results/results.json

# Exit status 2 is a broken lab. With the others, the report says how it went.
labctl grade tests/lab student --runtime "${RUNTIME:-chroot}" \
  --format prairielearn --output results/results.json --quiet || [ $? != 2 ]
