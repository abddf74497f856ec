cp hotfix ordered/90-hotfix
