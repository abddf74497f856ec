# For the instructor's private project, as .gitlab-ci.yml. It expects the lab in lab/ and a folder or
# archive for each learner in class/.
#
# Set the variable LABCTL_REPOSITORY to the clone address of your copy of labctl.
#
# The Docker executor offers neither namespaces nor a Docker socket, hence --runtime chroot, which
# isolates less: give these jobs no secrets. docs/security.md has the details.
stages: [build, grade, report]

default:
  image: debian:bookworm-slim

build:
  stage: build
  image: golang:1.26
  script:
    - git clone --depth 1 "$LABCTL_REPOSITORY" /tmp/labctl
    - CGO_ENABLED=0 go build -C /tmp/labctl -o "$CI_PROJECT_DIR/labctl" ./cmd/labctl
  artifacts:
    paths: [labctl]

# Exit status 1 says only that someone's work is wrong.
grade:
  stage: grade
  parallel: 4
  script:
    - ./labctl grade ./lab class/* --runtime chroot --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --output "shard-$CI_NODE_INDEX.jsonl" || [ $? = 1 ]
  artifacts:
    when: always
    paths: ["shard-*.jsonl"]

report:
  stage: report
  when: always
  script:
    - ./labctl report shard-*.jsonl --output report.html || [ $? != 2 ]
    - ./labctl report shard-*.jsonl --output junit.xml || [ $? = 1 ]
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: junit.xml
