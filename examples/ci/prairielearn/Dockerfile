# Put a Linux labctl beside this file, build the image and push it where your PrairieLearn can pull it.
# Then name it in the question's info.json:
#
#   "gradingMethod": "External",
#   "externalGradingOptions": {"image": "THE IMAGE", "timeout": 120}
FROM debian:bookworm-slim
COPY labctl grade.sh /usr/local/bin/
ENTRYPOINT ["bash", "/usr/local/bin/grade.sh"]
