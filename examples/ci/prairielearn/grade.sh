#!/usr/bin/env bash
# PrairieLearn's entry point. The question's tests/lab/ is the lab. The grader is not told who the
# learner is, so per-learner values are drawn from the id in the zip that `labctl pack` wrote.
set -euo pipefail
cd "${GRADE_DIR:-/grade}"

# Should labctl not get as far as a report, this stays: no score, and no attempt used.
mkdir -p results
echo '{"gradable":false,"format_errors":["The grader did not finish. Tell your instructor."]}' >results/results.json

# Exit status 2 is a broken lab. With the others, the report says how it went.
labctl grade tests/lab student --runtime "${RUNTIME:-chroot}" --use-started-id all \
  --format prairielearn --output results/results.json --quiet || [ $? != 2 ]
