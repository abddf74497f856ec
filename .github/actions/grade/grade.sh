#!/usr/bin/env bash
# The grading step of action.yml, which describes the INPUT_ variables.
set -euo pipefail

refuse() {
  echo "::error title=labctl::$1"
  exit 2
}

case $INPUT_FAIL_ON in
  failed | error) ;;
  *) refuse 'The input "fail-on" is either "failed" or "error".' ;;
esac
if [[ -z $INPUT_LAB$INPUT_MERGE || (-n $INPUT_LAB && -n $INPUT_MERGE) ]]; then
  refuse 'Give the input "lab", to grade, or "merge", to merge results.'
fi

# labctl expands patterns itself.
paths=()
while read -r line; do
  if [[ -n $line ]]; then paths+=("$line"); fi
done <<<"${INPUT_MERGE:-$INPUT_SUBMISSIONS}"

results=${INPUT_RESULTS:-$RUNNER_TEMP/labctl-results.jsonl}
roster=(${INPUT_ROSTER:+--roster "$INPUT_ROSTER"})
own=(${INPUT_USE_OWN_ID:+--use-own-id "$INPUT_USE_OWN_ID"})
code=0
if [[ -n $INPUT_MERGE ]]; then
  labctl report --format json --output "$results" "${own[@]}" -- "${paths[@]}" || code=$?
else
  labctl grade --format json --output "$results" --quiet --runtime "$INPUT_RUNTIME" --engine "$INPUT_ENGINE" \
    ${INPUT_SHARD:+--shard "$INPUT_SHARD"} ${INPUT_JOBS:+--jobs "$INPUT_JOBS"} ${INPUT_LEARNER:+--learner "$INPUT_LEARNER"} \
    "${roster[@]}" "${own[@]}" ${INPUT_USE_STARTED_ID:+--use-started-id "$INPUT_USE_STARTED_ID"} \
    -- "$INPUT_LAB" "${paths[@]}" || code=$?
fi

# A shard leaves the summary to the job that merges. After a wrong call, any results are an earlier step's.
if [[ $code != 2 && -s $results && -z $INPUT_SHARD ]]; then
  reported=0
  labctl report --format github "${roster[@]}" -- "$results" || reported=$?
  if ((reported > code)); then code=$reported; fi
fi

case $code in
  0) status=passed ;;
  1) status=failed ;;
  *) status=error ;;
esac
printf 'status=%s\nresults=%s\n' "$status" "$results" >>"$GITHUB_OUTPUT"
if [[ $status == failed && $INPUT_FAIL_ON == error ]]; then exit 0; fi
exit "$code"
