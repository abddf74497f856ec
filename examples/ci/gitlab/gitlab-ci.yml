# For the instructor's private project, as .gitlab-ci.yml. It expects a course, or one lab, in course/, a folder
# or archive for each learner (or an LMS's download) in class/, and the gradebook's export in roster.csv.
#
# Set the variable LABCTL_REPOSITORY to the https clone address of your copy of labctl. If that copy is private and
# on this GitLab, add this project to its job token allowlist. If it is private and elsewhere, put a token that
# can read it in the masked variable LABCTL_TOKEN, with the environment scope "build".
#
# The Docker executor offers neither namespaces nor a Docker socket, hence --runtime chroot, which
# isolates less: give these jobs no secrets. docs/security.md has the details.
stages: [build, grade, report]

default:
  image: debian:bookworm-slim

build:
  stage: build
  image: golang:1.26
  environment:
    name: build
    action: prepare
  script:
    # The job's own token goes only to this GitLab.
    - if [ -n "${LABCTL_TOKEN:-}" ]; then scope=credential; else scope="credential.$CI_SERVER_URL"; fi
    - git config --global "$scope.helper" '!f() { echo username=gitlab-ci-token; echo "password=${LABCTL_TOKEN:-$CI_JOB_TOKEN}"; }; f'
    - git clone --depth 1 "$LABCTL_REPOSITORY" /tmp/labctl
    - CGO_ENABLED=0 go build -C /tmp/labctl -o "$CI_PROJECT_DIR/labctl" ./cmd/labctl
  artifacts:
    paths: [labctl]

# Exit status 1 says only that someone's work is wrong or missing.
grade:
  stage: grade
  parallel: 4
  script:
    - ./labctl grade ./course class/* --roster roster.csv --runtime chroot --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --output "shard-$CI_NODE_INDEX.jsonl" || [ $? = 1 ]
  artifacts:
    when: always
    paths: ["shard-*.jsonl"]

# With status 3, something has no score. Every file is written all the same, and the last line fails the job.
report:
  stage: report
  when: always
  script:
    - ./labctl report shard-*.jsonl --roster roster.csv --output grades/report.html --feedback grades/feedback || [ $? != 2 ]
    - ./labctl report shard-*.jsonl --roster roster.csv --format csv --output grades/grades.csv || [ $? != 2 ]
    - ./labctl report shard-*.jsonl --output junit.xml || [ $? = 1 ]
  artifacts:
    when: always
    paths: [grades/]
    reports:
      junit: junit.xml
